"""Plumbing that every layer may use: errors, names and files."""
