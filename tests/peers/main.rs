//! Tests of the binary beside a real API server, a real Prometheus and Chromium.

mod access;
mod cache;
#[cfg(feature = "samples")]
mod captures;
mod demo;
mod discover;
mod fixture;
mod outage;
mod reload;
mod rollups;
mod scraping;
