//! Tests of the binary that need no other program: its objects come from a file.

mod bad_input;
mod budget;
mod clients;
mod faults;
mod fixture;
mod gzip;
mod large_files;
mod lifecycle;
mod listening;
mod merging;
mod reload;
mod routes;
mod secrets;
mod tenant_text;
mod upstream_auth;
mod web_config;
