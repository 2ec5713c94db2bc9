//! What holds for any YAML file that people write.

/// libFuzzer's hook would end the run at the YAML parser's one panic, which the config reader makes an error.
pub(crate) fn allow_caught_panics() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !labelgraft_yaml::is_caught(panic) {
            report(panic);
        }
    }));
}

/// A file reads the same when it is saved with CRLF and a byte order mark.
pub(crate) fn check(data: &[u8], read: impl Fn(&[u8]) -> Result<String, String>) {
    let outcome = read(data);
    if let Some(text) =
        str::from_utf8(data).ok().filter(|text| !text.is_empty() && !text.contains(['\r', '\0']))
    {
        assert_eq!(read(format!("\u{feff}{}", text.replace('\n', "\r\n")).as_bytes()), outcome);
    }
}
