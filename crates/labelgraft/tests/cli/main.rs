//! The offline commands, run as a user runs them. They share their pipeline with `serve`.

mod amd;
mod config;
mod ledger;
mod namespace_limits;
mod readings;
mod ready_configs;
mod reports;
mod rollups;
mod sandbox;
mod series;
