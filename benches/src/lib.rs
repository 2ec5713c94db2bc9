//! Benchmarks of labelgraft.
