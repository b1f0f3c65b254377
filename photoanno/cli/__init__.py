"""The command line: takes commands and prints results."""
