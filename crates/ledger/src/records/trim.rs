//! Limits what a pod's containers keep between them. Each one's own limits would multiply.

use labelgraft_enrich::Text;

use super::pod::GpuContainer;
use crate::resources;

/// The device counts, and the uses of claims, that a pod keeps beyond the first of each container.
const MAX_FURTHER: usize = 32;

/// Each container keeps its first of either kind, so it is still a holder or unplaced.
pub(super) fn trim(containers: &mut [GpuContainer]) {
    let mut room_for_counts = MAX_FURTHER;
    let mut room_for_claims = MAX_FURTHER;
    for container in containers {
        let is_count = |(resource, _): &(Text, f64)| !resources::is_amount(resource);
        keep_within(&mut container.limits, &mut room_for_counts, is_count);
        keep_within(&mut container.claims, &mut room_for_claims, |_| true);
    }
}

/// Of the items that count, keeps the first and as many more as there is room for.
fn keep_within<T>(items: &mut Box<[T]>, room: &mut usize, counts: impl Fn(&T) -> bool) {
    let further = items.iter().filter(|item| counts(item)).count().saturating_sub(1);
    let allowed = further.min(*room);
    *room -= allowed;
    if allowed == further {
        return;
    }
    let mut seen = 0;
    let is_kept = |item: &T| {
        seen += usize::from(counts(item));
        !counts(item) || seen <= 1 + allowed
    };
    *items = std::mem::take(items).into_iter().filter(is_kept).collect();
}
