//! Tests of the binary that need no other program: its objects come from a file.

mod bad_input;
mod clients;
mod faults;
mod fixture;
mod gzip;
mod lifecycle;
mod merging;
mod reload;
mod routes;
mod secrets;
mod upstream_auth;
mod web_config;
