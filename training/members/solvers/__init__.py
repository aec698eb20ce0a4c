"""Fitting one linear member on every split."""
