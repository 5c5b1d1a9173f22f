"""Simulated and rebuilt datasets, drawn anew for each seed."""
