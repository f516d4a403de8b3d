"""The steps that benchmarks time, some in a process of their own. None is a command."""
