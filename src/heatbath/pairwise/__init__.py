"""The pairwise Markov random field, and what needs no sampling."""
