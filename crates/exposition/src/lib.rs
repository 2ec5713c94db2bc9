//! A streaming reader and writer of the Prometheus text format.
