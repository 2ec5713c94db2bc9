//! A cache of pods, nodes and namespaces, kept by Kubernetes watches or read from files.
