"""Benchmarks, and the stand-in host that they and the tests share."""
