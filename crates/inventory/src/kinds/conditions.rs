//! The `conditions` in the status of a pod, a node, a job or a queue's entry.

use labelgraft_jobs::Reason;
use serde::Deserialize;

use crate::wire::{Many, Scalar, seconds};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct StatusCondition {
    r#type: Scalar,
    status: Scalar,
    reason: Scalar,
    message: Scalar,
    last_transition_time: Scalar,
}

impl StatusCondition {
    /// The condition of this type, whatever its status.
    pub(crate) fn find<'a>(all: &'a Many<Self>, wanted: &str) -> Option<&'a Self> {
        all.iter().flatten().find(|condition| condition.r#type.0 == wanted)
    }

    /// The condition of this type, if it is true.
    pub(crate) fn holding<'a>(all: &'a Many<Self>, wanted: &str) -> Option<&'a Self> {
        Self::find(all, wanted).filter(|condition| condition.is_true())
    }

    /// The condition of this type, if it is false or unknown.
    pub(crate) fn failing<'a>(all: &'a Many<Self>, wanted: &str) -> Option<&'a Self> {
        Self::find(all, wanted).filter(|condition| !condition.is_true())
    }

    fn is_true(&self) -> bool {
        self.status.eq_ignore_ascii_case("true")
    }

    /// When it last changed, in seconds since 1970.
    pub(crate) fn changed(&self) -> Option<i64> {
        seconds(&self.last_transition_time)
    }

    /// Its reason alone, which is one word.
    pub(crate) fn cause(&self) -> &str {
        &self.reason
    }

    /// Its reason and message, as those of `source`.
    pub(crate) fn reason(&self, source: &'static str) -> Reason {
        Reason::new(source, &self.reason, &self.message)
    }
}
