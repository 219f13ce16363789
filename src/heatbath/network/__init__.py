"""Networks: the type, its sources and named examples."""
