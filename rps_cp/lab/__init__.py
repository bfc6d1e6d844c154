"""The laboratory: instance families, benchmarks, reports and stress tests."""
