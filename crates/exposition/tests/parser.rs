//! Each case goes through every way of feeding it, and its output through the parser again.

use labelgraft_exposition::Format::{OpenMetrics, Text};
use labelgraft_exposition::{BadLine, BodyError, Event, Fault, Format, Next, Parser, write_help, write_type};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const LINE_LIMIT: usize = 100;

type Outcome = Result<(String, Vec<(u64, Fault)>), BodyError>;

fn parse<'a>(format: Format, chunks: impl IntoIterator<Item = &'a [u8]>) -> Outcome {
    let mut out = Vec::new();
    let mut dropped = Vec::new();
    let mut sink = |event: Event<'_>| {
        match event {
            Event::Help(family, text) => write_help(&mut out, "", &family.name, text),
            Event::Type(family, metric_type) => write_type(&mut out, "", &family.name, metric_type),
            Event::Sample(_, sample) => out.extend(sample.as_str().bytes().chain([b'\n'])),
            Event::Dropped(bad) => dropped.push((bad.number, bad.fault)),
        }
        Next::Continue
    };
    let mut parser = Parser::new(format, LINE_LIMIT);
    for chunk in chunks {
        parser.feed(chunk, &mut sink)?;
    }
    parser.finish(&mut sink)?;
    Ok((String::from_utf8(out).unwrap(), dropped))
}

#[track_caller]
fn read(format: Format, body: impl AsRef<[u8]>) -> Outcome {
    let body = body.as_ref();
    let whole = parse(format, [body]);
    for size in 1..body.len() {
        assert_eq!(parse(format, body.chunks(size)), whole, "in chunks of {size}");
    }
    whole
}

#[track_caller]
fn assert_reads(format: Format, body: impl AsRef<[u8]>, expected: &str) {
    assert_eq!(read(format, body), Ok((expected.to_owned(), vec![])));
    assert_eq!(read(Text, expected), Ok((expected.to_owned(), vec![])), "the output does not read back");
}

#[test]
fn strict_text_passes_unchanged() {
    let body =
        "# HELP a It \\\\ is\\n \"so\". \n# TYPE a gauge\na 1.0\na{b=\"\",c=\"é\\\"\\n\"} -Inf 17\na 2\n";
    assert_reads(Text, body, body);
    assert_reads(Text, "", "");
}

#[test]
fn loose_spellings_become_strict() {
    for (body, expected) in [
        ("\u{feff}a 1\r\na 2\r\n", "a 1\na 2\n"),
        (" \ta { b = \"c\" , d=\"e\", }\t1  2 \n", "a{b=\"c\",d=\"e\"} 1 2\n"),
        ("a{} 1\n\n# comment\n# EOF\na{b=\"c\"}2", "a 1\na{b=\"c\"} 2\n"),
        ("a{b=\"c\"} 1\na{b=\"C:\\temp\"} 2\n", "a{b=\"c\"} 1\na{b=\"C:\\\\temp\"} 2\n"),
        ("# TYPE \"a.b\" gauge\n{\"a.b\",\"c.d\"=\"e\"} 1\n", "# TYPE a_b gauge\na_b{c_d=\"e\"} 1\n"),
        ("#TYPE a COUNTER \n#  HELP  a\n", "# TYPE a counter\n# HELP a \n"),
        ("# HELP a tab\\t end\\\n", "# HELP a tab\\\\t end\\\\\n"),
        (
            "# TYPE a info\n# TYPE b stateset\n# TYPE c unknown\n",
            "# TYPE a gauge\n# TYPE b gauge\n# TYPE c untyped\n",
        ),
    ] {
        assert_reads(Text, body, expected);
    }
    assert_reads(Text, b"a{b=\"\xff\"} 1\nc 2\n", "a{b=\"\u{fffd}\"} 1\nc 2\n");
}

#[test]
fn repeated_and_late_metadata_is_left_out() {
    let body = "# HELP a 1\n# HELP a 2\nb 1\n# HELP a 3\n# TYPE a gauge\na 1\n# TYPE a counter\n# TYPE b gauge\na 1\n";
    assert_reads(Text, body, "# HELP a 1\nb 1\n# TYPE a gauge\na 1\na 1\n");
    assert_reads(
        Text,
        "# TYPE a summary\n# TYPE a_count gauge\na_count 1\n",
        "# TYPE a summary\na_count 1\n",
    );
}

#[test]
fn openmetrics_becomes_text() {
    for (body, expected) in [
        (
            "# HELP a \\\"x\\\"\n# TYPE a counter\n# UNIT a s\na_total 1 1.5 # {id=\"x\"} 1\na_total 2 2\n# EOF",
            "# HELP a_total \"x\"\n# TYPE a_total counter\na_total 1 1500\na_total 2 2000\n",
        ),
        ("# TYPE a info\na_info{v=\"1\"} 1\n", "# TYPE a_info gauge\na_info{v=\"1\"} 1\n"),
        ("# TYPE a_total counter\na_total 1\n", "# TYPE a_total counter\na_total 1\n"),
        ("# TYPE a counter\na 1\n# TYPE b counter\n", "# TYPE a counter\na 1\n# TYPE b_total counter\n"),
        ("# TYPE a gaugehistogram\na_gcount 1\n", "# TYPE a untyped\na_gcount 1\n"),
    ] {
        assert_reads(OpenMetrics, body, expected);
    }
}

#[test]
fn a_bad_line_costs_only_itself() {
    let long = format!("a{{b=\"{}\"}} 1", "x".repeat(LINE_LIMIT));
    for (line, fault) in [
        ("a{b=\"c\"} N/A", Fault::Value),
        ("a{b=\"c\"} 1e999", Fault::Value),
        ("a{b=\"c\"} 1 1.5", Fault::Timestamp),
        ("a{b=\"c\"} 1 2 3", Fault::Syntax),
        ("a{b=\"c\"} 1 # {id=\"x\"} 1", Fault::Syntax),
        ("a{b=\"c\"}", Fault::Syntax),
        ("a{b=\"c\\\"} 1", Fault::Syntax),
        ("a{b=\"say \"hi\"\"} 1", Fault::Syntax),
        ("a-1", Fault::Syntax),
        ("{b=\"c\"} 1", Fault::Syntax),
        ("a{b=\"c\",b=\"c\"} 1", Fault::RepeatedLabel),
        ("a{\"b.c\"=\"1\",b_c=\"2\"} 1", Fault::RepeatedLabel),
        ("a{__name__=\"b\"} 1", Fault::RepeatedLabel),
        ("a 1\ra 2", Fault::LineEnding),
        ("# TYPE b label", Fault::Metadata),
        ("# HELP", Fault::Metadata),
        (&long, Fault::TooLong),
    ] {
        let outcome = read(Text, format!("a{{b=\"c\"}} 1\n{line}\nz 2\n"));
        assert_eq!(outcome, Ok(("a{b=\"c\"} 1\nz 2\n".to_owned(), vec![(2, fault)])), "{line}");
    }
}

#[test]
fn a_histogram_needs_numeric_bounds_and_counts_from_zero() {
    let good = "# TYPE a histogram\na_sum -1\na_bucket{le=\"1\"} 1\n";
    let outcome = read(Text, format!("{good}a_bucket{{le=\"x\"}} 1\na_count -1\n"));
    assert_eq!(outcome, Ok((good.to_owned(), vec![(4, Fault::Value), (5, Fault::Value)])));
}

#[test]
fn a_body_that_is_not_metrics_is_an_error() {
    let no_sample = |fault| Err(BodyError::NoSample(BadLine { number: 1, fault }));
    assert_eq!(read(Text, "<html>\n<h1>Sign in</h1>\n"), no_sample(Fault::Syntax));
    assert_eq!(read(Text, "# HELP a b\ra 1\r"), no_sample(Fault::LineEnding));
    assert_eq!(read(Text, b"\xff\xfea\0 \x001\0"), Err(BodyError::Utf16));
    assert_eq!(read(Text, b"a\0 \x001\0"), Err(BodyError::Utf16));
    assert_eq!(read(Text, b"\x1f\x8b\x08"), Err(BodyError::Gzip));
}

#[test]
fn families_have_a_ceiling() {
    let body: String = (0..200_000).map(|n| format!("metric_{n} 1\n")).collect();
    assert!(matches!(parse(Text, [body.as_bytes()]), Err(BodyError::TooManyFamilies(100_000..))));
}

#[test]
fn a_sample_says_what_it_repeats_of_the_one_before() {
    let mut seen = Vec::new();
    let mut sink = |event: Event<'_>| {
        if let Event::Sample(_, sample) = event {
            let labels =
                Vec::from_iter(sample.labels().map(|label| format!("{}{}", label.name, label.value)));
            seen.push((labels.join(" "), sample.repeats_name(), sample.repeats_shape()));
        }
        Next::Continue
    };
    let body =
        b"a{b=\"1\"} 1\na{b=\"2\"} 1\na{c=\"3\",b=\"2\"} 1\na{c=\"\",b=\"4\"} 1\nz{c=\"\",b=\"4\"} 1\n";
    Parser::new(Text, LINE_LIMIT).feed(body, &mut sink).unwrap();
    let expected = [
        ("b1", false, false),
        ("b2", true, true),
        ("c3 b2", true, false),
        ("c b4", true, true),
        ("c b4", false, false),
    ];
    assert_eq!(seen, expected.map(|(labels, name, shape)| (labels.to_owned(), name, shape)));
}

#[test]
fn skipping_ends_with_the_name() {
    let mut seen = Vec::new();
    let mut sink = |event: Event<'_>| {
        if let Event::Sample(_, sample) = event {
            seen.push(sample.value());
        }
        Next::SkipName
    };
    let body = b"a{b=\"c\"} 1\na{d=\"e\"} 2\nab{b=\"c\"} 3\na{b=\"c\"} 4\n";
    Parser::new(Text, LINE_LIMIT).feed(body, &mut sink).unwrap();
    assert_eq!(seen, [1.0, 3.0, 4.0]);
}

fn body() -> impl Strategy<Value = Vec<u8>> {
    let line = prop_oneof![
        4 => r#"a(_sum)?\{b="([xé ]|\\[n"t\\]){0,3}",c="[xy]?"\} [0-9]{1,2}( 1)?\r?\n"#,
        2 => r"# (HELP|TYPE) a(_sum|_total)? (gauge|summary|counter|\\)\n",
        2 => r#"[a1{}",= #\\\r\né]{0,8}"#,
    ];
    let piece =
        prop_oneof![9 => line.prop_map(String::into_bytes), 1 => any::<u8>().prop_map(|byte| vec![byte])];
    proptest::collection::vec(piece, 0..12).prop_map(|pieces| pieces.concat())
}

/// Samples that mostly share their shape, with values on both sides of a block of 16 bytes.
fn neighbours() -> impl Strategy<Value = Vec<String>> {
    let value = || prop_oneof![4 => "(0123456789abcde){0,2}[xé]{0,2}", 1 => r#"x{0,18}(\\[n"t\\]|"|\\)x?"#];
    let number = prop_oneof![4 => r"[0-9]{1,2}(\.5)?(e\+09)?( 1)?", 1 => r"[1e+. x]{0,5}"];
    let name = || prop_oneof![9 => Just("b"), 1 => Just("bb")];
    let label = prop_oneof![6 => name().prop_map(|name| format!(",{name}=")), 2 => r#",(a|__name__|[c1:é "\\]{0,2})=?"#];
    let end = prop_oneof![6 => Just("} ".to_owned()), 2 => r#"(,[bc]="x")?[,} ]{0,3}"#];
    let line = (name(), label, value(), value(), end, number).prop_map(
        |(metric, label, first, second, end, number)| {
            format!("{metric}{{a=\"{first}\"{label}\"{second}\"{end}{number}")
        },
    );
    proptest::collection::vec(line, 2..12)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

    /// After a blank line, a sample goes through the grammar and is not fitted to the one before.
    #[test]
    fn a_sample_reads_alike_whatever_stands_before_it(lines in neighbours(), open: bool) {
        let read = |separator| {
            let body = format!("first 1\n{}", lines.join(separator));
            parse(if open { OpenMetrics } else { Text }, [body.as_bytes()]).unwrap().0
        };
        prop_assert_eq!(read("\n"), read("\n\n"));
    }

    #[test]
    fn any_chunking_gives_the_same_strict_text(body in body(), size in 1..40usize, open: bool) {
        let format = if open { OpenMetrics } else { Text };
        let whole = parse(format, [&body[..]]);
        prop_assert_eq!(&parse(format, body.chunks(size)), &whole);
        if let Ok((text, _)) = whole {
            prop_assert_eq!(parse(Text, [text.as_bytes()]), Ok((text.clone(), vec![])));
        }
    }
}
