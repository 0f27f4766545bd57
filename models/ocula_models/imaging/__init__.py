"""Decoding, locating and measuring photographs. Nothing here is learnt."""
