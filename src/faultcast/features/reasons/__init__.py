"""Putting the causes of a risk into words."""
