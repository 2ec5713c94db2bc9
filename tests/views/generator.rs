//! The rules' generator follows definitions.json, and refuses sources that do not fit it.

use std::fs;

use labelgraft_tests::{Dir, Finished, program, repository, run};
use serde_json::json;

use crate::shipped::{files, parse, read};

/// A copy of the generator and its sources.
fn copy() -> Dir {
    let copy = Dir::new();
    fs::create_dir_all(copy.join("deploy/views/rules")).unwrap();
    for file in [files("deploy/views"), files("deploy/views/rules")].concat() {
        if file.is_file() {
            fs::copy(&file, copy.path().join(file.strip_prefix(repository()).unwrap())).unwrap();
        }
    }
    copy
}

fn generate(copy: &Dir) -> Finished {
    run(program("bash").arg(copy.join("deploy/views/rule-files")).arg(copy.join("written")))
}

#[track_caller]
fn assert_refused(copy: &Dir, message: &str) {
    let finished = generate(copy);
    assert_eq!(finished.code, Some(1));
    assert!(finished.stderr.contains(message), "{}", finished.stderr);
    assert!(!copy.join("written").exists(), "some files were written");
}

fn copy_with_rule(expr: &str) -> Dir {
    let copy = copy();
    let rule = format!("      - record: extra\n        expr: |\n          1 +\n\n          {expr}\n");
    copy.write("deploy/views/rules/extra.yaml", format!("groups:\n  - name: extra\n    rules:\n{rule}"));
    copy
}

#[test]
fn changed_definitions_change_the_rules() {
    let mut definitions = parse("deploy/views/definitions.json");
    definitions["numbers"] = json!({"IDLE_BELOW": 0.07, "SMALLEST_INSTANCE": 0.1, "FROZEN_MINUTES": 13});
    definitions["matchers"] = json!({"HELD": "is='held'", "FREE": "is='free'", "UNKNOWN": "is='unknown'", "WHOLE_GPU": "is='whole'"});
    definitions["matchers"]["GPU_UPSTREAM"] = json!("is='of GPUs'");
    definitions["labels"]["OWNER"] = json!(["payer"]);
    for list in ["WORKLOAD", "ROW"] {
        definitions["labels"][list] = json!(["cluster", "payer"]);
    }
    let copy = copy();
    copy.write("deploy/views/definitions.json", definitions.to_string());
    generate(&copy).success();

    let written = String::from_iter(files(copy.join("written")).iter().map(read));
    for new in ["0.07 * row:", "offset 13m", "{is='held'}", "{is='free'}", "{is='whole'}", "payer"] {
        assert!(written.contains(new), "no rule has {new}");
    }
    let code = String::from_iter(written.lines().filter(|line| !line.trim_start().starts_with('#')));
    for old in ["0.05 *", "< 0.05", r#"sharing!="unknown""#, r#"sharing="unknown""#, "team, user"] {
        assert!(!code.contains(old), "a rule spells out {old}");
    }
}

#[test]
fn an_unknown_variable_is_refused() {
    for variable in ["$HELDD", "${HELDD}", "$held"] {
        assert_refused(&copy_with_rule(&format!("up{{{variable}}}")), &format!("extra.yaml has {variable}"));
    }
}

#[test]
fn a_series_that_the_proxy_does_not_serve_is_refused() {
    assert_refused(&copy_with_rule("labelgraft_gpu_shares"), "extra.yaml reads labelgraft_gpu_shares");
}

#[test]
fn a_series_that_the_pages_read_must_be_recorded() {
    let copy = copy();
    fs::remove_file(copy.join("deploy/views/rules/mig.yaml")).unwrap();
    assert_refused(&copy, "no rule records pod:labelgraft_mig_advice:info");
}
