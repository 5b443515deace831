"""Preprocessing that every method shares."""
