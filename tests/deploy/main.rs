//! Everything under deploy/, against real Helm, a real API server, a real Prometheus and the binary.

mod access;
mod admission;
mod chart;
mod cluster;
mod complete;
mod helm_test;
mod image;
mod in_step;
mod kubelet;
mod login;
mod scraping;
mod subchart;
mod values;
mod vendors;
mod view_labels;
mod views;
