"""Numerical building blocks that several methods share."""
