//! Any file is a config or an error, and the same one when it is saved with CRLF and a byte order mark.

#![no_main]

use labelgraft::Config;

/// libFuzzer's hook would end the run at the YAML parser's one panic, which the config reader makes an error.
fn allow_caught_panics() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !labelgraft_yaml::is_caught(panic) {
            report(panic);
        }
    }));
}

libfuzzer_sys::fuzz_target!(init: allow_caught_panics(), |data: &[u8]| {
    let read = |bytes: &[u8]| {
        Config::parse(bytes).map(|config| format!("{config:?}")).map_err(|error| error.to_string())
    };
    let outcome = read(data);
    if let Some(text) =
        str::from_utf8(data).ok().filter(|text| !text.is_empty() && !text.contains(['\r', '\0']))
    {
        assert_eq!(read(format!("\u{feff}{}", text.replace('\n', "\r\n")).as_bytes()), outcome);
    }
});
