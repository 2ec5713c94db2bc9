//! The released items of the crate `labelgraft`.

use std::fmt::{Debug, Display};
use std::process::ExitCode;

use labelgraft::{Config, ConfigError, main};

use super::AutoTraits;

signatures! {
    fn Config::parse(bytes: &[u8]) -> Result<Config, ConfigError>;
    fn Config::schema() -> serde_json::Value;
    fn main() -> ExitCode;
}

implements! {
    Config: Debug, AutoTraits;
    ConfigError: Debug, Display, std::error::Error, AutoTraits;
}
