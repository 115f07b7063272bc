"""The command line. Each command imports its method only when it runs, so that `--help` answers at once."""
