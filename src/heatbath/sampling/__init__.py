"""Samplers, their guarantees, and the choice between them."""
