//! Tests of the binary beside a real API server, a real Prometheus and Chromium.
