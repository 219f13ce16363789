"""How long the Glauber dynamics of a pairwise field take to mix."""
