"""The public calls. The commands parse their options, call these, and print."""
