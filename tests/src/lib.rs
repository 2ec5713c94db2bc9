//! End-to-end tests of labelgraft on real programs.
