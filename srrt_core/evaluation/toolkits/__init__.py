"""Adapters that run a tracker inside the benchmarks' own toolkits."""
