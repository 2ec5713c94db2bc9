//! Guesses which of the memo's entries a chunk of the body will ask for.
//!
//! Where a body lists its pods in no order, each entry has to come from main memory, and waiting for them one by
//! one would take a quarter of the scrape. Knowing a chunk's entries in advance lets those waits overlap.
//!
//! A guess comes from a plain search for pods' names in text that has not been parsed yet, so it can be wrong.
//! The memo checks each one, and a wrong guess costs only time.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use memchr::{memchr, memmem};

/// How many wrong guesses in a row can be passed over.
const MAX_WRONG_GUESSES: usize = 8;

/// Fewer steps back than this say nothing about a body's order.
const FEW_STEPS: usize = 16;

/// Counts the moves from one entry to another, to tell whether a forecast is worth its cost.
#[derive(Default)]
pub(crate) struct Steps {
    all: usize,
    back: usize,
}

impl Steps {
    #[inline]
    pub(crate) fn count(&mut self, from: usize, to: usize) {
        self.all += 1;
        self.back += usize::from(to < from);
    }

    /// With no order, half of all steps go back. With one, some still do: where a family starts, and for the
    /// pods that were seen first in a family that has only a few, such as that of completion times.
    pub(crate) fn are_in_order(&self) -> bool {
        self.back < FEW_STEPS || self.back < self.all / 4
    }
}

#[derive(Default)]
pub(crate) struct Forecast {
    hasher: RandomState,
    /// The hash of each pod's name, with the index of the first entry that has it.
    pods: HashTable<(u64, usize)>,
    /// How many of the memo's entries have been learned.
    learned: usize,
    /// The indices of the entries that are still expected, in their order.
    expected: VecDeque<usize>,
}

impl Forecast {
    /// Notes the entries that are new since the last call. `pod_name` gives the name in the entry at an index.
    pub(crate) fn learn<'a>(&mut self, entries: usize, pod_name: impl Fn(usize) -> &'a str) {
        self.pods.reserve(entries - self.learned, |pod| pod.0);
        for index in self.learned..entries {
            let hash = self.hasher.hash_one(pod_name(index).as_bytes());
            self.pods.entry(hash, |pod| pod.0 == hash, |pod| pod.0).or_insert((hash, index));
        }
        self.learned = entries;
    }

    /// Expects the pods that `chunk` seems to name in the label `pod_label`, and no others.
    pub(crate) fn read(&mut self, chunk: &[u8], pod_label: &str) {
        let opening = format!("{pod_label}=\"");
        let name_at = |start: usize| {
            let rest = &chunk[start + opening.len()..];
            Some(&rest[..memchr(b'"', rest)?])
        };
        let names = memmem::find_iter(chunk, &opening).filter_map(name_at);
        // All names are hashed first, so that nothing stands between one look into the table and the next.
        let mut hashes = Vec::from_iter(names.map(|name| self.hasher.hash_one(name)));
        hashes.dedup();

        let entry = |hash| Some(self.pods.find(hash, |pod| pod.0 == hash)?.1);
        self.expected.clear();
        self.expected.extend(hashes.into_iter().filter_map(entry));
    }

    pub(crate) fn clear(&mut self) {
        self.expected.clear();
    }

    /// The indices of the entries that are still expected, in their order.
    #[inline]
    pub(crate) fn expected(&self) -> impl Iterator<Item = usize> {
        self.expected.iter().copied()
    }

    /// Notes that the body has come to this entry.
    #[inline]
    pub(crate) fn pass(&mut self, index: usize) {
        let place = self.expected().take(MAX_WRONG_GUESSES + 1).position(|expected| expected == index);
        if let Some(place) = place {
            self.expected.drain(..=place);
        }
    }

    pub(crate) fn memory(&self) -> usize {
        self.pods.allocation_size() + self.expected.capacity() * size_of::<usize>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn forecast(chunk: &str) -> Forecast {
        let mut forecast = Forecast::default();
        forecast.learn(3, |index| ["a", "b", "c"][index]);
        forecast.read(chunk.as_bytes(), "pod");
        forecast
    }

    #[test]
    fn known_pods_are_expected_in_order_and_once_for_each_run() {
        let forecast =
            forecast("m{pod=\"c\"} 1\nm{pod=\"c\"} 2\nm{pod=\"new\"} 3\nm{pod=\"a\"} 4\nm{pod=\"b");
        assert_eq!(Vec::from_iter(forecast.expected()), [2, 0]);
    }

    #[test]
    fn a_body_is_in_order_until_a_quarter_of_its_steps_go_back() {
        let with_one_back_in = |every: usize| {
            let mut steps = Steps::default();
            (0..1000).for_each(|step| steps.count(1, if step % every == 0 { 0 } else { 2 }));
            steps
        };
        assert!(with_one_back_in(25).are_in_order());
        assert!(!with_one_back_in(2).are_in_order());
    }

    #[test]
    fn a_wrong_guess_is_passed_over() {
        let mut forecast = forecast("m{peer_pod=\"c\",pod=\"a\"} 1\nm{pod=\"b\"} 2\n");
        forecast.pass(0);
        assert_eq!(Vec::from_iter(forecast.expected()), [1]);
    }
}
