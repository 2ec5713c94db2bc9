//! Who may see what. Access is decided here alone, on the rows and series, before any figure is made of them.
//!
//! What is not a person's own keeps only the labels that are listed as public. So a label, a series or a page
//! that is added later is hidden until someone decides otherwise.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::definitions::NO_ONE;
use crate::facts::{Facts, LOCAL_QUEUE, OVER_LIMIT, is_limit_of_jobs};
use crate::{Answer, Breakdown, Caveat, Digest, Fetched, Labels, Plot, State, Terms, Unanswered};

/// What stands in the place of the team on GPUs that other people hold.
pub const OTHERS: &str = "(other people)";

/// The labels that describe a card, a node or a fault, and say nothing of a holder.
const PUBLIC: &[&str] = &[
    "cluster",
    "node",
    "node_pool",
    "UUID",
    "gpu",
    "modelName",
    "mig_profile",
    "sharing",
    "resource",
    "devices_per_pod",
    "reason",
    "xid",
    "source",
    "limit",
];

/// A person sees the totals of each namespace and queue in which they have something.
const SHARED: &[&str] = &["namespace", "queue", "cluster_queue"];

/// A store's error may quote any series.
const HIDDEN_CAUSE: &str = "an admin can see the cause";

/// The reader of a page.
#[derive(Clone, Debug)]
pub struct Viewer {
    name: Option<String>,
    groups: BTreeSet<String>,
    sees_all: bool,
}

impl Viewer {
    /// Where there is no login, any reader sees everything.
    pub fn anyone() -> Self {
        Self { name: None, groups: BTreeSet::new(), sees_all: true }
    }

    /// Someone who has logged in. Names and groups are compared as they are, and are never patterns.
    pub fn person(name: &str, groups: BTreeSet<String>, admin_groups: &[String]) -> Self {
        let sees_all = admin_groups.iter().any(|group| groups.contains(group));
        Self { name: Some(name.to_owned()), groups, sees_all }
    }

    /// The name that they logged in with.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Whether nothing is hidden from them.
    pub fn sees_all(&self) -> bool {
        self.sees_all
    }

    /// What they are told of why a source failed.
    pub fn cause(&self, cause: String) -> String {
        if self.sees_all { cause } else { HIDDEN_CAUSE.to_owned() }
    }

    /// Whether they see all of a row or series.
    pub fn owns(&self, labels: &Labels) -> bool {
        if self.sees_all {
            return true;
        }
        // No one gets the pods with no owner by having such a name.
        let [user, team] =
            ["user", "team"].map(|label| Some(labels.get(label)).filter(|it| !NO_ONE.contains(it)));
        user.is_some_and(|user| self.name() == Some(user))
            || team.is_some_and(|team| self.groups.contains(team))
    }

    /// What they see of a series that is not a ledger row.
    pub(crate) fn series(&self, labels: Labels) -> Option<Labels> {
        if self.owns(&labels) {
            return Some(labels);
        }
        labels.get("workload").is_empty().then(|| labels.only(PUBLIC))
    }

    /// What they see of all that was fetched for a page.
    pub(crate) fn fetched(&self, fetched: Fetched) -> Fetched {
        if self.sees_all {
            return fetched;
        }
        let Fetched { period, present, facts, digests, digests_before, plot } = fetched;
        Fetched {
            period,
            facts: self.facts(facts, &present),
            present: self.present(present),
            digests: self.answer(digests).map(|digests| self.digests(&digests)),
            digests_before: self.answer(digests_before).map(|digests| self.digests(&digests)),
            plot: self.answer(plot).map(|plot| Plot { digests: self.digests(&plot.digests), ..plot }),
        }
    }

    /// The terms of a bill, with only the budgets whose rows are all theirs.
    pub(crate) fn terms(&self, terms: &Terms) -> Terms {
        let budgets = terms.budgets.iter().filter(|budget| self.owns(&budget.rows.exact()));
        Terms { budgets: budgets.cloned().collect(), ..terms.clone() }
    }

    pub(crate) fn digests(&self, digests: &[Arc<Digest>]) -> Vec<Arc<Digest>> {
        digests.iter().map(|digest| Arc::new(digest.shown_to(self))).collect()
    }

    fn answer<T>(&self, answer: Answer<T>) -> Answer<T> {
        answer.map_err(|why| match why {
            Unanswered::Failed(cause) => Unanswered::Failed(self.cause(cause)),
            other => other,
        })
    }

    fn present(&self, mut present: Breakdown) -> Breakdown {
        for row in present.rows.iter_mut().filter(|row| !self.owns(&row.labels)) {
            row.labels = anonymous(&row.labels, row.state);
            row.figures.mark_as_others();
        }
        present.caveats.retain(|caveat| !matches!(caveat, Caveat::AbsentLabel(_) | Caveat::NoFit { .. }));
        present
    }

    fn facts(&self, mut facts: Facts, present: &Breakdown) -> Facts {
        let all = present.rows.iter().map(|row| &row.labels).chain(facts.labels());
        let mut shared = BTreeSet::new();
        for own in all.filter(|labels| self.owns(labels)) {
            shared.extend(SHARED.iter().map(|&name| (name.to_owned(), own.get(name).to_owned())));
        }
        let is_shared =
            |name: &str, labels: &Labels| shared.contains(&(name.to_owned(), labels.get(name).to_owned()));
        let own_queues =
            facts.all(LOCAL_QUEUE).filter(|(it, _)| is_shared("namespace", it) && is_shared("queue", it));
        for cluster_queue in Vec::from_iter(own_queues.map(|(labels, _)| labels.get("cluster_queue"))) {
            shared.extend(["queue", "cluster_queue"].map(|name| (name.to_owned(), cluster_queue.to_owned())));
        }
        let is_shown = |(name, value): (&str, &str)| {
            let is_own =
                || self.groups.contains(value) || shared.contains(&(name.to_owned(), value.to_owned()));
            PUBLIC.contains(&name) || (SHARED.contains(&name) && is_own())
        };
        let is_kept = |labels: &Labels| self.owns(labels) || labels.iter().all(is_shown);
        // Their own jobs may be among those that a namespace's limit has left out.
        let is_hidden = |limit: &Labels| limit.get("team").is_empty() && !is_kept(limit);
        let has_hidden_limit = facts.all(OVER_LIMIT).any(|(it, _)| is_limit_of_jobs(it) && is_hidden(it));
        facts.retain(is_kept);
        if has_hidden_limit {
            facts.add(OVER_LIMIT, Labels::from_iter([("limit", "jobs")]), 1.0);
        }
        facts
    }
}

/// The labels that anyone may see of a node.
pub(crate) fn public(labels: &Labels) -> Labels {
    labels.only(PUBLIC)
}

/// The labels of a ledger row that is not the viewer's own.
pub(crate) fn anonymous(labels: &Labels, state: State) -> Labels {
    let team = if state == State::Held { OTHERS } else { "" };
    // That there is such a label tells that the scraper has spoilt the rows.
    let exported_pod = if labels.get("exported_pod").is_empty() { "" } else { OTHERS };
    public(labels).iter().chain([("team", team), ("exported_pod", exported_pod)]).collect()
}
