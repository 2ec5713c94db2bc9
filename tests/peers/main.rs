//! Tests of the binary beside a real API server, a real Prometheus and Chromium.

mod access;
#[cfg(feature = "samples")]
mod amd_captures;
mod api_load;
mod api_outage;
mod bindings;
mod cache;
#[cfg(feature = "samples")]
mod captures;
mod demo;
mod discover;
mod fixture;
mod jobs;
mod kinds;
mod kubeconfig;
#[cfg(feature = "samples")]
mod kubelet_captures;
mod large_objects;
mod new_pods;
mod owners;
mod reload;
mod restore;
mod rollups;
mod scraping;
mod status_page;
