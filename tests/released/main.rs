//! The fence around what is released: these tests fail when a change would break a user of a release.
//!
//! Each release has a folder, named after its commit, with what its users have saved and what it gave them.
//! Those folders never change. The tests reach today's product only as a user does, and use none of its crates.

#[cfg(feature = "peers")]
mod chart;
#[cfg(feature = "peers")]
mod columns;
mod commands;
mod configs;
mod credentials;
#[cfg(feature = "peers")]
mod history;
mod offered;
#[cfg(feature = "peers")]
mod pages;
mod release;
mod routes;
#[cfg(feature = "peers")]
mod rules;
mod series;
#[cfg(feature = "peers")]
mod sheets;
