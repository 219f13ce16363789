"""Fitting a pairwise field to observed labels, and checking the fit."""
