"""What the tests, the benchmarks and the validation share."""
