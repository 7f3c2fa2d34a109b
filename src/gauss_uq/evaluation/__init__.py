"""Measure the scores against labels, make labels, and fit calibrations."""
