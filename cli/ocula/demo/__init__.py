"""The demo: invented patients and drawn pictures, through the real pipeline."""
