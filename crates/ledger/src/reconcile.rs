//! Holds the grants of one node against what its containers have asked for, and finds what is in doubt.

use std::collections::{BTreeMap, BTreeSet};

use crate::Doubt;
use crate::devices::DeviceKey;
use crate::grant::{Demand, Evidence, Extent, Grant, HolderSource};
use crate::ignored::IgnoredCounts;
use crate::node_view::NodeView;
use crate::replicas::{Replicas, TimeSlicing};
use crate::schedulers::kai;
use crate::sources::kai::are_all_reservations_found;
use crate::unplaced::{self, Unplaced};
use crate::weigh::{ByPod, weigh};

/// Who holds the devices of one node, as far as that can be told.
pub(crate) struct Holdings<'a> {
    pub evidence: &'a Evidence,
    pub slicing: TimeSlicing<'a>,
    /// The grants that count on each device, in order of their holders.
    grants: BTreeMap<DeviceKey, Vec<&'a Grant>>,
    pub unplaced: Vec<Unplaced>,
    shows_all_cards: bool,
    /// The devices whose holders' shares cannot be told.
    doubts: BTreeMap<DeviceKey, Doubt>,
    /// The resources of the unplaced containers that no such device can hide.
    loose_resources: BTreeSet<String>,
    /// The devices whose free part may be held, even if some other device could hide every unplaced container.
    hiding_places: BTreeSet<DeviceKey>,
}

impl<'a> Holdings<'a> {
    /// `now` is in seconds since 1970.
    pub(crate) fn reconcile(
        view: &'a NodeView<'a>,
        evidence: &'a Evidence,
        now: i64,
        ignored: &mut IgnoredCounts,
    ) -> Self {
        let slicing = TimeSlicing::of(view);
        let counted = weigh(evidence, ignored);
        let unplaced = unplaced::find(&evidence.demands, &counted, &slicing, view.name, now);
        let mut grants = BTreeMap::<_, Vec<_>>::new();
        for grant in counted {
            grants.entry(grant.device.clone()).or_default().push(grant);
        }
        let mut holdings = Self {
            evidence,
            slicing,
            grants,
            unplaced,
            shows_all_cards: view.shows_all_cards,
            doubts: BTreeMap::new(),
            loose_resources: BTreeSet::new(),
            hiding_places: BTreeSet::new(),
        };

        let demands = ByPod::new(&evidence.demands, |demand| &demand.holder);
        let doubt = |(device, grants): (&DeviceKey, &Vec<&'a Grant>)| {
            Some((device.clone(), holdings.doubt_of(device, grants, &demands)?))
        };
        holdings.doubts = holdings.grants.iter().filter_map(doubt).collect();
        holdings.doubts.extend(evidence.doubts.clone());
        holdings.find_loose_resources(view, &demands);
        holdings.hiding_places = holdings.find_hiding_places(view);
        holdings
    }

    pub(crate) fn grants(&self, device: &DeviceKey) -> &[&'a Grant] {
        self.grants.get(device).map_or(&[], Vec::as_slice)
    }

    /// Why the shares of a device's holders cannot be told, if they cannot.
    pub(crate) fn doubt(&self, device: &DeviceKey) -> Option<Doubt> {
        self.doubts.get(device).copied()
    }

    pub(crate) fn has_holder(&self, card: usize) -> bool {
        self.grants.range(DeviceKey::whole(card)..DeviceKey::whole(card + 1)).next().is_some()
    }

    /// Why a card that has no holder cannot be called free, if it cannot.
    pub(crate) fn doubt_of_empty_card(&self, card: usize) -> Option<Doubt> {
        if self.evidence.reserved.contains(&card) {
            return Some(Doubt::ReservationWithoutUsers);
        }
        let mut hiding_places = self.hiding_places.range(DeviceKey::whole(card)..DeviceKey::whole(card + 1));
        (!self.loose_resources.is_empty() || hiding_places.next().is_some()).then_some(Doubt::MayHideUnplaced)
    }

    /// Whether an unplaced container may be in the part of this device that has no holder.
    pub(crate) fn may_hide_in_rest(&self, device: &DeviceKey) -> bool {
        self.hiding_places.contains(device)
            || self.loose_resources.iter().any(|resource| self.slicing.fits(resource, device))
    }

    /// The unplaced containers that the exporter has had time to name, and that may be on one of its cards.
    fn overdue(&self) -> impl Iterator<Item = &Unplaced> {
        self.unplaced.iter().filter(|unplaced| !unplaced.is_new && unplaced.doubt != Doubt::PassedToVm)
    }

    fn doubt_of(
        &self,
        device: &DeviceKey,
        grants: &[&'a Grant],
        demands: &ByPod<'a, Demand>,
    ) -> Option<Doubt> {
        let count = |is_it: fn(&Extent) -> bool| grants.iter().filter(|grant| is_it(&grant.extent)).count();
        let numbered = count(|extent| matches!(extent, Extent::Replica(_)));
        let unnumbered = count(|extent| *extent == Extent::Unnumbered);
        let percents = count(|extent| matches!(extent, Extent::Percent(_)));
        if count(|extent| *extent == Extent::Untold) > 0 {
            return Some(Doubt::ShareUnreadable);
        }
        let is_contradicted = |grant: &&Grant| {
            let is_exclusive = grant.source == HolderSource::DeviceIds;
            let has_rival = grants.iter().any(|other| !other.holder.shares_pod_with(&grant.holder));
            grant.extent == Extent::Whole && (numbered + percents > 0 || (is_exclusive && has_rival))
        };
        if grants.iter().any(is_contradicted) || (percents > 0 && numbered + unnumbered > 0) {
            return Some(Doubt::Contradiction);
        }

        let replicas = self.slicing.replicas(device);
        if numbered > 0 && replicas.count().is_none() && !self.shows_all_cards {
            return Some(Doubt::ReplicasUncounted);
        }
        let may_hide = self.overdue().any(|unplaced| self.slicing.fits(&unplaced.resource, device));
        let is_sliced = match replicas {
            _ if numbered > 0 => true,
            _ if unnumbered == 0 || self.holds_whole_devices(grants[0], demands) => false,
            Replicas::One => false,
            Replicas::Labelled(_) | Replicas::Offered(_) => true,
            Replicas::Likely(_) => may_hide,
        };
        let has_room = replicas.count().is_none_or(|count| grants.len() < count as usize);
        if is_sliced && (unnumbered == 1 || (unnumbered > 0 && numbered > 0)) {
            Some(Doubt::OneSharerNamed)
        } else {
            (is_sliced && may_hide && has_room).then_some(Doubt::MayHideUnplaced)
        }
    }

    /// Whether the holder has asked only for resources that are never time-sliced on this node.
    fn holds_whole_devices(&self, grant: &'a Grant, demands: &ByPod<'a, Demand>) -> bool {
        let mut own =
            demands.of(&grant.holder).iter().filter(|demand| grant.is_for(&demand.holder)).peekable();
        own.peek().is_some() && own.all(|demand| self.slicing.is_exclusive(&demand.resource))
    }

    fn find_hiding_places(&self, view: &NodeView<'_>) -> BTreeSet<DeviceKey> {
        let mut places = BTreeSet::new();
        // A fraction that has lost its group may be on any reserved card, not only on one with no users.
        if self.overdue().any(|unplaced| kai::is_fraction(&unplaced.resource)) {
            places.extend(self.evidence.reserved.iter().map(|&card| DeviceKey::whole(card)));
        }

        // A pod that has just come is not unplaced yet, but a card that has begun to work is likely its own.
        let newcomers: Vec<_> = self.unplaced.iter().filter(|it| it.is_new && it.has_time).collect();
        let may_be_newcomers = |device: &DeviceKey| {
            self.grants(device).is_empty()
                && newcomers.iter().any(|unplaced| self.slicing.fits(&unplaced.resource, device))
                && view.devices.is_at_work(device)
        };
        if !newcomers.is_empty() {
            places.extend(view.devices.all().filter(may_be_newcomers));
        }

        // The one sharer that the exporter names on a device may have finished, while others still run.
        let names_only_non_holders = |device: &DeviceKey| {
            self.grants(device).is_empty()
                && self.slicing.replicas(device) != Replicas::One
                && view.devices.cards[device.card].named.has_any_on(&device.instance)
        };
        let mut masked = view.devices.all().filter(names_only_non_holders).peekable();
        if masked.peek().is_some() {
            let resources = self.resources_not_all_shown();
            places.extend(masked.filter(|device| resources.iter().any(|it| self.slicing.fits(it, device))));
        }
        places
    }

    /// The resources of which some container may have a device that no row shows. One that is named on a
    /// time-sliced device is not unplaced, though its other replicas may be elsewhere.
    fn resources_not_all_shown(&self) -> BTreeSet<&str> {
        let grants = ByPod::new(self.grants.values().flatten().copied(), |grant| &grant.holder);
        let is_partly_shown = |demand: &&'a Demand| {
            let own = grants.of(&demand.holder).iter().filter(|grant| grant.is_for(&demand.holder));
            (1..demand.devices).contains(&own.count())
        };
        let partly_shown =
            self.evidence.demands.iter().filter(is_partly_shown).map(|it| it.resource.as_str());
        partly_shown.chain(self.overdue().map(|unplaced| unplaced.resource.as_str())).collect()
    }

    fn find_loose_resources(&mut self, view: &NodeView<'_>, demands: &ByPod<'a, Demand>) {
        let mut lacking = BTreeMap::<String, usize>::new();
        for unplaced in self.overdue() {
            let devices = lacking.entry(unplaced.resource.to_string()).or_default();
            *devices = devices.saturating_add(unplaced.devices);
        }
        // The exporter names no one on a device that only an init container has.
        let of_inits = self.overdue().filter(|unplaced| unplaced.doubt == Doubt::InitContainer);
        let never_named: BTreeSet<String> = of_inits.map(|unplaced| unplaced.resource.to_string()).collect();
        let mut hidden = BTreeSet::new();
        for (resource, devices) in lacking {
            if never_named.contains(&resource) || self.room_to_hide(view, &resource, demands) < devices {
                self.loose_resources.insert(resource);
            } else {
                hidden.insert(resource);
            }
        }
        for unplaced in &mut self.unplaced {
            let has_own_reason = matches!(unplaced.doubt, Doubt::RecordUnusable | Doubt::InitContainer);
            if !has_own_reason && hidden.contains(unplaced.resource.as_str()) {
                unplaced.doubt = Doubt::OneSharerNamed;
            }
        }
    }

    /// How many devices of a resource can be on cards that are unknown anyway, with no other card in question.
    ///
    /// That takes an exporter which names the pods of this resource. It names someone on each device that is
    /// held, so the others are free.
    fn room_to_hide(&self, view: &NodeView<'_>, resource: &str, demands: &ByPod<'a, Demand>) -> usize {
        if kai::is_fraction(resource) {
            let has_empty_reservation = self.evidence.reserved.iter().any(|&card| !self.has_holder(card));
            let are_others_free = are_all_reservations_found(view, self.evidence);
            return if has_empty_reservation && are_others_free { usize::MAX } else { 0 };
        }
        let is_of_resource = |grant: &'a Grant| {
            let own = demands.of(&grant.holder);
            own.is_empty()
                || own.iter().any(|demand| demand.resource == resource && grant.is_for(&demand.holder))
        };
        let named = self.evidence.grants.iter().filter(|grant| grant.extent == Extent::Unnumbered);
        let named: BTreeSet<_> =
            named.filter(|grant| is_of_resource(grant)).map(|grant| &grant.device).collect();
        let room = |device: &DeviceKey| match self.slicing.replicas(device).count() {
            Some(count) => (count as usize).saturating_sub(self.grants(device).len()),
            None => usize::MAX,
        };
        let hiding =
            self.doubts.keys().filter(|device| named.contains(device) && self.slicing.fits(resource, device));
        hiding.map(room).fold(0, usize::saturating_add)
    }
}
