//! The end of a scrape, stage by stage.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::FixedState;
use labelgraft_enrich::{LeftOut, NamespaceLimit, Text};
use labelgraft_exposition::{Label, MetricType, SampleBuf, escape, format_value, unescape};

use crate::allowance::{Allowance, namespace_of};
use crate::booking::{Booking, IsFirst};
use crate::ended::SettledLedger;
use crate::families::Families;
use crate::merge::Merge;
use crate::scrape::UP;
use crate::tally::Loss;
use crate::{Allotment, Answer, Ended, Error, Fetched, Mode, Recipe, Scrape, Summary, over_limit};

/// The targets of one upstream, and the series that the proxy computes from them.
struct UpstreamResults<'a> {
    recipe: &'a Recipe,
    targets: Vec<Fetched<'a>>,
    computed: Families,
    summary: Summary,
}

pub(crate) fn finish<'a>(scrape: &Scrape<'a>, targets: Vec<Fetched<'a>>) -> Result<Answer, Error> {
    let mut upstreams = group_by_upstream(scrape, targets);
    write_up_metric(scrape, &mut upstreams);
    book_ledgers(scrape, &mut upstreams);
    let mut left_out = scrape.snapshot.index::<LeftOut>().cloned().unwrap_or_default();
    compute_rollups(scrape, &mut upstreams, &mut left_out)?;
    let mut job_text = scrape.account.allot();
    write_jobs(scrape, &mut upstreams, &mut job_text, &mut left_out)?;
    write_over_limit(scrape, &mut upstreams, left_out);
    let pieces = merge(&mut upstreams);
    Ok(answer(pieces, upstreams, job_text))
}

fn group_by_upstream<'a>(scrape: &Scrape<'a>, mut targets: Vec<Fetched<'a>>) -> Vec<UpstreamResults<'a>> {
    let upstream = |&recipe: &&'a Recipe| UpstreamResults {
        recipe,
        targets: targets.extract_if(.., |target| target.recipe.name == recipe.name).collect(),
        computed: Families::default(),
        summary: Summary::default(),
    };
    scrape.recipes.iter().map(upstream).collect()
}

/// A lone target needs no such series: if it fails, so does the scrape.
fn write_up_metric(scrape: &Scrape<'_>, upstreams: &mut [UpstreamResults<'_>]) {
    if scrape.mode == Mode::Stream {
        return;
    }
    for UpstreamResults { recipe, targets, computed, .. } in upstreams {
        let upstream = escape(&recipe.name);
        for target in targets.iter().filter(|target| target.is_health_known) {
            let name = escape(target.name);
            let labels =
                [Label { name: "upstream", value: &upstream }, Label { name: "target", value: &name }];
            let sample = SampleBuf::new(
                UP,
                labels.into_iter().chain(recipe.policy.constants.labels()),
                if target.ended.is_some() { "1" } else { "0" },
            );
            let identity = FixedState::default().hash_one((&upstream, &name));
            let family =
                computed.declare(UP, "Whether the target's series are in this scrape.", MetricType::Gauge);
            computed.push(family, identity, |text| {
                text.extend(sample.as_sample().as_str().as_bytes());
                text.push(b'\n');
            });
        }
    }
}

/// Serves each target's ledger, and shows it to the rollups.
///
/// Where two exporters overlap, a card is booked from the first alone. Its portions may differ between them,
/// so they would not pass for duplicates, and its shares would sum to 2.
fn book_ledgers(scrape: &Scrape<'_>, upstreams: &mut [UpstreamResults<'_>]) {
    let mut cards_of_scrape = HashSet::<Text>::default();
    for UpstreamResults { targets, computed, summary, .. } in upstreams {
        let mut cards_of_upstream = HashSet::<Text>::default();
        for ended in targets.iter_mut().filter_map(|target| target.ended.as_mut()) {
            let Some(SettledLedger { mut statement, joiner, splicer }) = ended.ledger.take() else {
                continue;
            };
            let mut booking = Booking { scrape, joiner, splicer, ended, computed };
            statement.cards.retain_mut(|card| {
                let is_first = IsFirst {
                    in_upstream: cards_of_upstream.insert(card.uuid.clone()),
                    in_scrape: cards_of_scrape.insert(card.uuid.clone()),
                };
                booking.book_card(card, is_first);
                is_first.in_upstream
            });
            for entry in statement.other_entries() {
                booking.book(&entry, IsFirst { in_upstream: true, in_scrape: true }, |_| {});
            }
            booking.ended.tally.limited = booking.joiner.limited();
            summary.statements.push(statement);
        }
    }
}

fn compute_rollups(
    scrape: &Scrape<'_>,
    upstreams: &mut [UpstreamResults<'_>],
    left_out: &mut LeftOut,
) -> Result<(), Error> {
    if !scrape.has_rollups {
        return Ok(());
    }
    let mut taken_names: HashSet<String> =
        scrape.computed_names.iter().map(|&name| name.to_owned()).collect();
    for ended in upstreams.iter().flat_map(|upstream| answered(&upstream.targets)) {
        taken_names.extend(ended.lookalikes.iter().cloned());
    }
    for UpstreamResults { recipe, targets, computed, .. } in upstreams {
        // A sum over some of the shards would look like a true one.
        let all_targets_answered =
            answered(targets).filter(|ended| ended.has_samples).count() == targets.len();
        if !all_targets_answered {
            continue;
        }
        let constants: Vec<_> = recipe.policy.constants.labels().collect();
        for (place, rollup) in recipe.rollups.iter().enumerate() {
            let ended = targets.iter_mut().filter_map(|target| target.ended.as_mut());
            let mut inputs = Vec::from_iter(ended.map(|ended| &mut ended.rollups[place].1));
            let allowance = Allowance::of(rollup, &recipe.policy, scrape.limits);
            let folded = allowance.map(|allowance| allowance.fit_together(&mut inputs)).unwrap_or_default();
            let count_folded = |key: &[u8], series| {
                if !folded.is_empty()
                    && let Some(namespace) = folded.get(namespace_of(key))
                {
                    left_out.add(&unescape(namespace), NamespaceLimit::Rollups, series);
                }
            };
            let inputs = inputs.iter().map(|inputs| &**inputs);
            rollup.compute(
                inputs,
                scrape.limits.rollup_groups,
                &taken_names,
                &constants,
                computed,
                count_folded,
            )?;
        }
    }
    Ok(())
}

/// Serves the series about jobs with the first upstream that speaks of the whole cluster. They come from
/// the cache, so they are whole even where that upstream's targets failed.
fn write_jobs(
    scrape: &Scrape<'_>,
    upstreams: &mut [UpstreamResults<'_>],
    allotment: &mut Allotment,
    left_out: &mut LeftOut,
) -> Result<(), Error> {
    // A scraper that asks for the exporter's series in parts would get these with each part.
    if !scrape.has_rollups {
        return Ok(());
    }
    let Some(UpstreamResults { recipe, computed, .. }) =
        upstreams.iter_mut().find(|it| it.recipe.serves_jobs())
    else {
        return Ok(());
    };
    let bytes_before = computed.bytes;
    for (identity, series) in (0..).zip(labelgraft_jobs::series(scrape.snapshot, &recipe.policy, left_out)) {
        let escaped: Vec<_> = series.labels().map(|(name, value)| (name, escape(value))).collect();
        let labels = escaped.iter().map(|(name, value)| Label { name, value });
        let sample = SampleBuf::new(series.name(), labels, &format_value(series.value()));
        let family = computed.declare(series.name(), series.help(), MetricType::Gauge);
        computed.push(family, identity, |text| {
            text.extend(sample.as_sample().as_str().as_bytes());
            text.push(b'\n');
        });
    }
    Ok(allotment.resize(computed.bytes - bytes_before)?)
}

/// Says what the cache, the ledgers, the jobs and the rollups have left out, in a scrape that has any of the last three.
fn write_over_limit(scrape: &Scrape<'_>, upstreams: &mut [UpstreamResults<'_>], mut left_out: LeftOut) {
    if !scrape.computed_names.contains(&LeftOut::METRIC) {
        return;
    }
    for statement in upstreams.iter().flat_map(|upstream| &upstream.summary.statements) {
        left_out.add_all(&statement.left_out);
    }
    let is_concerned = |it: &&mut UpstreamResults<'_>| {
        it.recipe.ledger.is_some() || it.recipe.serves_jobs() || it.recipe.may_fold()
    };
    if let Some(UpstreamResults { recipe, computed, .. }) = upstreams.iter_mut().find(is_concerned) {
        over_limit::write(&left_out, &recipe.policy.constants, computed);
    }
}

/// Makes one exposition: the exporters' families in the order of their targets, then the computed ones.
fn merge(upstreams: &mut [UpstreamResults<'_>]) -> Vec<Vec<u8>> {
    let mut merge = Merge::default();
    for (index, upstream) in upstreams.iter_mut().enumerate() {
        for ended in upstream.targets.iter_mut().filter_map(|target| target.ended.as_mut()) {
            merge.add(std::mem::take(&mut ended.families), index, &mut upstream.summary.tally);
        }
    }
    for (index, upstream) in upstreams.iter_mut().enumerate() {
        merge.add(std::mem::take(&mut upstream.computed), index, &mut upstream.summary.tally);
    }
    merge.into_pieces(|index, lines| upstreams[index].summary.tally.lose(Loss::Duplicate, lines))
}

fn answer(pieces: Vec<Vec<u8>>, upstreams: Vec<UpstreamResults<'_>>, job_text: Allotment) -> Answer {
    let mut summaries = Vec::new();
    let mut allotments = vec![job_text];
    for UpstreamResults { targets, mut summary, .. } in upstreams {
        for ended in targets.into_iter().filter_map(|target| target.ended) {
            summary.tally.add(&ended.tally);
            allotments.push(ended.allotment);
        }
        summaries.push(summary);
    }
    Answer { pieces, summaries, _allotments: allotments }
}

fn answered<'a, 's>(targets: &'a [Fetched<'s>]) -> impl Iterator<Item = &'a Ended<'s>> + Clone {
    targets.iter().filter_map(|target| target.ended.as_ref())
}
