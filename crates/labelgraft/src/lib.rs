//! A proxy that puts owners on GPU and Kubernetes metrics.
