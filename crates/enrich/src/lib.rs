//! Joins Prometheus series to Kubernetes objects and adds their labels.
