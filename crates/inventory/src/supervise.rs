//! Makes a panic in the task that follows one kind an error of that kind.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use parking_lot::Mutex;

use crate::api::Backoff;
use crate::kind::ApiResource;
use crate::{ApiError, WatchStatus};

/// Runs what `follow` gives, and again after each panic. A task that only died would leave its cache
/// stale and its status healthy.
pub(crate) async fn restart_on_panic<F: Future<Output = ()>>(
    resource: ApiResource,
    status: &Mutex<WatchStatus>,
    follow: impl Fn() -> F,
) {
    let mut backoff = Backoff::new();
    while AssertUnwindSafe(follow()).catch_unwind().await.is_err() {
        status.lock().record_error(ApiError::panicked(resource.plural), resource.is_required);
        tokio::time::sleep(backoff.next()).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_shows_in_the_status_and_the_task_starts_again() {
        let status = Mutex::new(WatchStatus { is_up: true, ..WatchStatus::default() });
        let panics_once = || async { assert!(status.lock().errors > 0, "on purpose") };
        restart_on_panic(ApiResource::core("Pod", "pods"), &status, panics_once).await;
        let WatchStatus { is_up, errors, error, .. } = status.into_inner();
        assert_eq!((is_up, errors), (false, 1));
        assert!(error.unwrap().to_string().starts_with("cannot follow pods: the proxy panicked"));
    }
}
