//! The fence around what is released: these tests fail, or do not compile, when a change would break a
//! user of commit b37c8ab. The folder `b37c8ab` holds what users of that commit have, and never changes.

#[cfg(feature = "peers")]
mod chart;
mod commands;
mod configs;
mod release;
mod routes;
#[cfg(feature = "peers")]
mod rules;
