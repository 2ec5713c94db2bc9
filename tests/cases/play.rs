//! Scrapes each phase of a case, and has promtool run the shipped rules over what was served.

use std::collections::BTreeMap;

use labelgraft_tests::{Expected, Proxy, Replay};

use crate::agreement;
use crate::case::{Case, Expectation, Stage};

/// Says what is wrong, if an answer is or if two of the product's surfaces disagree.
pub(crate) fn play(case: &Case) -> Result<(), String> {
    let mut replay = Replay::default();
    let mut expected = Vec::new();
    for (index, phase) in case.phases.iter().enumerate() {
        let stage = Stage::new(case, phase);
        let proxy = Proxy::serve_in(stage.dir, &stage.config);
        let samples = proxy.scrape().samples;
        (0..phase.minutes).for_each(|_| replay.push(&samples));
        if index + 1 == case.phases.len() && !case.is_variant {
            expected = agreement::check(&proxy, &replay)?;
        }
    }
    let of_case = |Expectation { query, minute, gives }: &Expectation| Expected {
        query: format!("round({query}, 0.001)"),
        minute: minute.unwrap_or(replay.last_minute()),
        gives: gives.clone(),
    };
    expected.extend(case.expect.iter().map(of_case));
    expected.push(no_other_alert(case, replay.last_minute()));
    replay.check(&expected)
}

/// An alert that is pending at the end counts too, since most cases are shorter than it takes to fire.
fn no_other_alert(case: &Case, minute: usize) -> Expected {
    let others = format!("alertname!~{:?}", case.alerts.join("|"));
    let fired = format!(r#"last_over_time(ALERTS{{{others}, alertstate="firing"}}[1d])"#);
    let query = format!("group by (alertname) ({fired} or ALERTS{{{others}}})");
    Expected { query, minute, gives: BTreeMap::new() }
}
