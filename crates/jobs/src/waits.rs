//! When a job's wait began. One that has run and waits again has not waited while it ran.

use crate::RequestingPod;
use crate::matching::JobWithPods;

/// A controller makes its first pods within this time. A later one replaces another, or is of a later stage.
const FIRST_PODS_SECONDS: i64 = 300;

impl JobWithPods<'_> {
    /// When its latest wait began, unless that was when it was created.
    pub(crate) fn requeued(&self) -> Option<i64> {
        let sent_back = self.admission.map_or(self.job.interrupted, |admission| admission.requeued);
        let oldest_pod = self.pods.iter().min_by_key(|pod| pod.created);
        let all_replaced = oldest_pod.filter(|pod| self.is_late(pod) && self.may_have_replaced_pods());
        sent_back.max(all_replaced.and_then(|pod| pod.created))
    }

    /// Otherwise late pods are its first, which a quota may have kept it from making.
    fn may_have_replaced_pods(&self) -> bool {
        // An exact start stays when the pods go, so the wait before it must not depend on them.
        let keeps_its_start = self.job.has_exact_start && !self.pods.iter().all(|pod| pod.is_waiting());
        (self.job.has_run || self.job.forgets_failures) && !keeps_its_start
    }

    /// When its first GPU pod started, after its latest wait.
    pub(crate) fn started(&self, is_waiting: bool) -> Option<i64> {
        let requeued = self.requeued();
        let is_after_wait = |&time: &i64| Some(time) >= requeued;
        let of_pods = self.pods.iter().filter_map(|pod| pod.started).filter(is_after_wait).min();
        let of_status = self.job.started.filter(is_after_wait);
        if self.job.has_exact_start {
            // It then stays the same when the pods go.
            of_status.or(of_pods)
        } else if is_waiting {
            // A controller calls its job started as soon as it makes pods, though those may wait for days.
            of_pods
        } else {
            of_pods.or(of_status)
        }
    }

    /// Since when one of its pods has waited.
    pub(crate) fn wait_of_pod(&self, pod: &RequestingPod) -> Option<i64> {
        let waits_alone = !self.is_held() && (self.job.has_run || self.is_late(pod));
        if waits_alone { pod.created } else { self.requeued().or(self.job.created).or(pod.created) }
    }

    /// Since when it has lacked the pods that are still to be made. Once it runs, that cannot be told.
    pub(crate) fn wait_of_missing_pods(&self) -> Option<i64> {
        let has_run = self.job.has_run || self.pods.iter().any(|pod| pod.started.is_some());
        if has_run && !self.is_held() { None } else { self.requeued().or(self.job.created) }
    }

    /// Whether all of it is held back.
    fn is_held(&self) -> bool {
        self.job.is_suspended || self.admission.is_some_and(|admission| admission.reason().is_some())
    }

    fn is_late(&self, pod: &RequestingPod) -> bool {
        let released = self.job.started.or(self.job.released);
        released.zip(pod.created).is_some_and(|(released, created)| created - released > FIRST_PODS_SECONDS)
    }
}
