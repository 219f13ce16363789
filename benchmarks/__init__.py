"""heatbath beside the fastest other tools, timed in one run."""
