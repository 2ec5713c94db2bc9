//! Asks for memory a little before it is needed.
//!
//! An exporter names its pods in any order, so a pod's record is seldom in the processor's cache. Reading its
//! parts as they are needed would wait for each in turn. Reading a byte of each at once overlaps the waits.

use std::hint::black_box;

use crate::Pod;

const CACHE_LINE_BYTES: usize = 64;

#[inline]
pub(crate) fn text(bytes: &[u8]) {
    let last = bytes.last().copied().unwrap_or(0);
    black_box(bytes.iter().step_by(CACHE_LINE_BYTES).fold(last, |all, byte| all | byte));
}

/// The parts of a pod that most joins read.
#[inline]
pub(crate) fn pod(pod: &Pod) {
    let first_byte = |text: &str| text.bytes().next().unwrap_or(0);
    let mut all = 0;
    for text in [&pod.uid, &pod.name, &pod.namespace, &pod.node, &pod.phase, &pod.workload.name] {
        all |= first_byte(text);
    }
    for (key, value) in pod.metadata.labels.iter() {
        all |= first_byte(key) | first_byte(value);
    }
    black_box(all);
}
