"""Populations to order, and chain-referral surveys of them."""
