"""Screenings, with their photographs, cases and analyses."""
