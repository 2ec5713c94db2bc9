//! Any file is a rate card or an error, and the same one when it is saved with CRLF and a byte order mark.

#![no_main]

mod saved_file;

libfuzzer_sys::fuzz_target!(init: saved_file::allow_caught_panics(), |data: &[u8]| {
    saved_file::check(data, |bytes| labelgraft::parse_prices(bytes).map(|card| format!("{card:?}")));
});
