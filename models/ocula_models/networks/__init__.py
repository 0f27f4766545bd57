"""The PyTorch definitions, from which every engine is exported."""
