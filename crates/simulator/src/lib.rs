//! A simulated GPU cluster and the output of its exporters.
