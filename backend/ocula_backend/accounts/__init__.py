"""Hospitals, the people and tokens that act in them, and what each may do."""
