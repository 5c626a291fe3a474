"""The two sides of scripts/benchmark.py. Each job runs in a process of its own."""
