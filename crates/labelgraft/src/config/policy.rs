//! Resolves `allow` and `labels`.

use std::sync::Arc;

use indexmap::IndexMap;
use labelgraft_enrich::{Condition, List, Policy, Rule, Source, Step, Value};
use strum::VariantArray;

use super::file;
use super::scalars::Size;
use crate::yaml::{Character, FromText, Many, Place, Problem, Scalar, TextOr};

/// The labels that tell the proxy's own series apart, beside those that no rule may have either.
const OF_OWN_SERIES: [&str; 9] =
    ["upstream", "target", "route", "result", "reason", "limit", "resource", "state", "xid"];

pub(super) fn top_level(
    allow: Option<&file::Allow>,
    rules: Option<file::Rules>,
    constants: Option<IndexMap<String, Scalar<String>>>,
    limits: &file::Limits,
) -> Result<Policy, Problem> {
    let defaults = Policy::default();
    let mut built_in = Policy {
        rules: Rule::built_in().into(),
        max_value_bytes: limits.label_value_bytes.map_or(defaults.max_value_bytes, Size::bytes),
        max_labels: limits.added_labels.as_ref().map_or(defaults.max_labels, |count| count.0.get() as usize),
        ..defaults
    };
    for (name, Scalar(value)) in constants.unwrap_or_default() {
        let place = Place::of(&["constant_labels", &name]);
        Rule::check_name(&name).map_err(|error| place.problem(error))?;
        if OF_OWN_SERIES.contains(&name.as_str()) || built_in.rules.iter().any(|rule| rule.name == name) {
            return Err(place.problem("the proxy gives some of its series a label of this name already"));
        }
        // Under `honor_labels`, an empty label would take away the one that Prometheus gives the target.
        if !value.is_empty() {
            built_in.constants.add(&name, &value);
        }
    }
    extend(built_in, allow, rules, &Place::default())
}

/// Adds to the lists of `policy`, and overrides its rules by name.
pub(super) fn extend(
    mut policy: Policy,
    allow: Option<&file::Allow>,
    rules: Option<file::Rules>,
    place: &Place,
) -> Result<Policy, Problem> {
    for (key, written) in allow.into_iter().flat_map(file::Allow::lists) {
        let patterns = patterns_of_names(written, &place.key("allow").key(key))?;
        for &list in List::VARIANTS {
            if key == "everywhere" || key == list.to_string() {
                policy.allow.add(list, &patterns);
            }
        }
    }
    for (name, steps) in rules.unwrap_or_default() {
        let place = place.key("labels").key(&name);
        Rule::check_name(&name).map_err(|error| place.problem(error))?;
        policy.rules.retain(|rule| rule.name != name);
        if let Some(steps) = steps {
            if policy.constants.get(&name).is_some() {
                return Err(place.problem("`constant_labels` has this name too; keep one of the two"));
            }
            let steps =
                steps.0.into_iter().enumerate().map(|(index, written)| step(written, &place.index(index)));
            policy.rules.push(Rule { name, steps: steps.collect::<Result<_, _>>()? });
        }
    }
    policy.rules.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(policy)
}

/// No key or metric name has a comma or a blank, so `team, app` as one pattern could never match.
pub(super) fn patterns_of_names<'a>(
    written: Option<&'a Many<Scalar<String>>>,
    place: &Place,
) -> Result<Vec<&'a String>, Problem> {
    let patterns: Vec<_> = written.into_iter().flat_map(|written| written.values()).collect();
    for (index, pattern) in patterns.iter().enumerate() {
        if let Some(found) = pattern.chars().find(|&c| c == ',' || c.is_whitespace()).map(Character) {
            let advice = "write several patterns as a list, [a, b]";
            return Err(place
                .index(index)
                .problem(format!("`{pattern}` has {found} and can match nothing; {advice}")));
        }
    }
    Ok(patterns)
}

fn step(written: TextOr<Source, file::Step>, place: &Place) -> Result<Step, Problem> {
    let step = match written {
        TextOr::Text(source) => return Ok(source.into()),
        TextOr::Map(step) => step,
    };
    let value = match (step.from, step.value) {
        (Some(source), None) => Value::From(source.0),
        (None, Some(text)) => Value::Literal(text.0),
        _ => return Err(place.problem("a step needs either `from` or `value`")),
    };
    let when = step.when.iter().flatten().map(|(key, patterns)| {
        let source = Source::from_text(key).map_err(|cause| place.key("when").key(key).problem(cause))?;
        Ok(Condition { source, patterns: patterns.values().collect() })
    });
    let regex = step.regex.map(|regex| regex.0.compile()).transpose();
    let regex = regex.map_err(|cause| place.key("regex").problem(cause))?;
    let map = step.map.map(|map| Arc::new(map.into_iter().map(|(from, Scalar(to))| (from, to)).collect()));
    Ok(Step { value, regex, map, when: when.collect::<Result<_, _>>()? })
}
