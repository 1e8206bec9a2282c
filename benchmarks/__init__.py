"""Benchmarks, each run as `python -m benchmarks.NAME`. Their results are in docs/benchmarks."""
