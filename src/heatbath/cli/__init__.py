"""The command line: arguments in, one call, a summary out."""
