"""Times each effect beside its peer, in one run. docs/benchmarks.md gives the methods."""
