"""Readings and signed report versions."""
