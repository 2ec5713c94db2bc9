//! Any file is a config or an error, and the same one when it is saved with CRLF and a byte order mark.

#![no_main]

mod saved_file;

use labelgraft::Config;

libfuzzer_sys::fuzz_target!(init: saved_file::allow_caught_panics(), |data: &[u8]| {
    saved_file::check(data, |bytes| {
        Config::parse(bytes).map(|config| format!("{config:?}")).map_err(|error| error.to_string())
    });
});
