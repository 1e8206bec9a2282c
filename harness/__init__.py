"""Code that tests and benchmarks share: real servers and processes, and simulated reviewers."""
