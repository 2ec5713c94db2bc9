//! What is known of each object that is read by name, and whose turn is next.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use labelgraft_enrich::{LeftOut, NamespaceLimit, Text};

use crate::ApiError;
use crate::api::Backoff;
use crate::kind::Reference;

/// A namespace with more objects than this in line is past its limit. They take five seconds at best.
pub(crate) const MAX_IN_LINE: usize = 256;

/// The lookups of one kind.
#[derive(Default)]
pub(crate) struct Lookups(HashMap<Reference, Lookup>);

/// What is known of the object that one reference names.
pub(crate) struct Lookup {
    /// Its key in the store. `None` where there is no such object, or it has not been read yet.
    key: Option<Text>,
    has_failed: bool,
    last_request: Option<Instant>,
    next_request: Instant,
    backoff: Backoff,
}

impl Lookups {
    /// Starts on the references that are new, and forgets those that are gone.
    pub(crate) fn follow(&mut self, wanted: Vec<Reference>, now: Instant) {
        let mut earlier = std::mem::take(&mut self.0);
        for reference in wanted {
            let lookup = earlier.remove(&reference).unwrap_or_else(|| Lookup::new(now));
            self.0.entry(reference).or_insert(lookup);
        }
    }

    /// The lookups that are due, in the order of their turns.
    ///
    /// Namespaces take turns, and the one that has gone longest without a request begins. Within a namespace,
    /// the pods that name the fewest objects go first.
    pub(crate) fn due(&mut self, now: Instant) -> Vec<(&Reference, &mut Lookup)> {
        let mut last_requests = HashMap::<&Text, Option<Instant>>::new();
        let mut named_by = HashMap::<&Text, usize>::new();
        let mut due = Vec::new();
        for (reference, lookup) in &mut self.0 {
            let last = last_requests.entry(&reference.namespace).or_default();
            *last = lookup.last_request.max(*last);
            *named_by.entry(&reference.from).or_default() += 1;
            if lookup.next_request <= now {
                due.push((reference, lookup));
            }
        }
        due.sort_by_cached_key(|(reference, lookup)| (named_by[&reference.from], lookup.next_request));

        let mut in_line = HashMap::<&Text, usize>::new();
        let mut turns = Vec::new();
        for (reference, lookup) in due {
            let place = in_line.entry(&reference.namespace).or_default();
            *place += 1;
            turns.push(((*place, last_requests[&reference.namespace]), (reference, lookup)));
        }
        turns.sort_by_key(|(turn, _)| *turn);
        turns.into_iter().map(|(_, due)| due).collect()
    }

    /// The objects that are not known and wait for their turn, where a namespace has too many of those.
    pub(crate) fn backlog(&self, now: Instant) -> LeftOut {
        let mut in_line = HashMap::<&Text, usize>::new();
        for (reference, lookup) in &self.0 {
            if lookup.key.is_none() && lookup.next_request <= now {
                *in_line.entry(&reference.namespace).or_default() += 1;
            }
        }
        let mut backlog = LeftOut::default();
        for (namespace, objects) in in_line.into_iter().filter(|&(_, objects)| objects > MAX_IN_LINE) {
            backlog.add(namespace, NamespaceLimit::Requests, objects);
        }
        backlog
    }

    /// The keys of the objects that were found.
    pub(crate) fn found(&self) -> HashSet<Text> {
        self.0.values().filter_map(|lookup| lookup.key.clone()).collect()
    }

    pub(crate) fn has_failure(&self) -> bool {
        self.0.values().any(|lookup| lookup.has_failed)
    }

    pub(crate) fn are_all_asked_for(&self) -> bool {
        self.0.values().all(|lookup| lookup.last_request.is_some())
    }
}

impl Lookup {
    fn new(now: Instant) -> Self {
        Self { key: None, has_failed: false, last_request: None, next_request: now, backoff: Backoff::new() }
    }

    pub(crate) fn found(&mut self, key: Text, refresh: Duration, now: Instant) {
        *self = Self { key: Some(key), ..Self::new(now) };
        self.ask_again_in(refresh, now);
    }

    /// An object that is missing may only be late.
    pub(crate) fn missing(&mut self, now: Instant) {
        let wait = self.backoff.next();
        self.ask_again_in(wait, now);
        self.has_failed = false;
        self.key = None;
    }

    /// The last answer goes on being served.
    pub(crate) fn failed(&mut self, error: &ApiError, now: Instant) {
        let wait = self.backoff.after(&error.cause);
        self.ask_again_in(wait, now);
        self.has_failed = true;
    }

    fn ask_again_in(&mut self, wait: Duration, now: Instant) {
        self.last_request = Some(now);
        self.next_request = now + wait;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claims(namespace: &str, pod: &str, count: usize) -> Vec<Reference> {
        let from = Text::from(format!("{namespace}/{pod}"));
        let claim =
            |n| Reference { namespace: namespace.into(), name: format!("c{n}").into(), from: from.clone() };
        (0..count).map(claim).collect()
    }

    /// Asks for the first ten that are due, none of which exists, and gives their pods.
    fn ask(lookups: &mut Lookups, now: Instant) -> Vec<Text> {
        let mut pods = Vec::new();
        for (reference, lookup) in lookups.due(now).into_iter().take(10) {
            lookup.missing(now);
            pods.push(reference.from.clone());
        }
        pods
    }

    fn asked_by(pods: &[Text], pod: &str) -> usize {
        pods.iter().filter(|asker| **asker == pod).count()
    }

    #[test]
    fn a_new_pod_does_not_wait_behind_a_flood_in_any_namespace() {
        let start = Instant::now();
        let mut wanted: Vec<_> = (0..100).flat_map(|pod| claims("red", &pod.to_string(), 64)).collect();
        let mut lookups = Lookups::default();
        lookups.follow(wanted.clone(), start);
        ask(&mut lookups, start);
        assert!(lookups.backlog(start).iter().eq([("red", NamespaceLimit::Requests, 6_390)]));

        let later = start + Duration::from_secs(1);
        wanted.extend(claims("blue", "large", 64));
        wanted.extend(claims("red", "honest", 2));
        lookups.follow(wanted, later);
        let pods = ask(&mut lookups, later);
        assert_eq!([asked_by(&pods, "blue/large"), asked_by(&pods, "red/honest")], [5, 2]);
    }

    #[test]
    fn where_namespaces_outnumber_the_turns_each_has_one_before_any_has_two() {
        let start = Instant::now();
        let mut lookups = Lookups::default();
        lookups.follow((0..30).flat_map(|namespace| claims(&namespace.to_string(), "p", 5)).collect(), start);
        let pods = (0..3).flat_map(|second| ask(&mut lookups, start + Duration::from_secs(second)));
        assert_eq!(pods.collect::<HashSet<_>>().len(), 30);
    }
}
