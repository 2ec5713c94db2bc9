//! Sums over a period. The store does the summing, one piece of time and one measure to a query.

use std::collections::BTreeSet;

use futures_util::{StreamExt, TryStreamExt, stream};

use super::api::Sample;
use super::promql::{self, Cards, Hazards, Queries};
use super::survey::{MAX_PIECE_MINUTES, Survey, within_limits};
use super::{QUERIES_AT_ONCE, Store};
use crate::prices::PriceHistory;
use crate::tally::Tally;
use crate::{History, Measure, Period, Prices, Selection, SourceError};

/// A piece has about this many rows times minutes. A query holds several values for each, and Prometheus
/// allows it 50 million by default.
const SAMPLES_PER_PIECE: i64 = 6_000_000;

/// The survey's part of the work, for the sake of progress reports.
const SURVEY_WORK: f64 = 0.45;

/// What one query sums.
#[derive(Clone, Copy)]
enum Sum {
    Of(Measure),
    Unseen,
    Fleet,
}

/// One sum over one piece of time. The piece is all covered, and no price changes in it.
struct Task {
    sum: Sum,
    piece: Period,
    cards: Cards,
    hazards: Hazards,
    /// Whether each row is known to have its activity and power, so that no query need ask.
    has_all_readings: bool,
}

fn pieces(survey: &Survey, prices: &PriceHistory) -> Vec<Period> {
    let piece_minutes = (SAMPLES_PER_PIECE / survey.samples_per_minute().max(1)).clamp(1, MAX_PIECE_MINUTES);
    let starts_run =
        |minute| prices.changes_at(minute) || survey.has_overlap(minute) != survey.has_overlap(minute - 1);
    let runs = survey.coverage.covered().iter().flat_map(|covered| covered.runs(starts_run));
    runs.flat_map(|run| run.pieces(piece_minutes)).collect()
}

/// The tasks of one piece. `frozen` has the UUIDs of the cards that are frozen at some time in it.
fn plan(survey: &Survey, piece: Period, frozen: &BTreeSet<&str>) -> Vec<Task> {
    let hazards = Hazards { frozen: !frozen.is_empty(), ..survey.hazards(piece) };
    // A few frozen cards are asked about apart, so that the others need no join.
    let parts = match Cards::split(frozen) {
        Some([named, others]) if hazards.frozen && !hazards.overlap => {
            vec![(named, hazards), (others, Hazards { frozen: false, ..hazards })]
        }
        _ => vec![(Cards::default(), hazards)],
    };

    let mut tasks = Vec::new();
    for (cards, hazards) in parts {
        let has_all_readings = !hazards.overlap && !hazards.frozen && !survey.misses_readings(piece);
        let mut sums =
            Vec::from([Measure::Gpus, Measure::Busy, Measure::IdleGpus, Measure::Watts].map(Sum::Of));
        if !has_all_readings {
            sums.extend([Measure::GpusWithActivity, Measure::GpusWithPower].map(Sum::Of));
        }
        if hazards.overlap {
            sums.push(Sum::Fleet);
        }
        let task = |sum| Task { sum, piece, cards: cards.clone(), hazards, has_all_readings };
        tasks.extend(sums.into_iter().map(task));
    }
    if survey.may_have_unseen(piece) {
        tasks.push(Task {
            sum: Sum::Unseen,
            piece,
            cards: Cards::default(),
            hazards,
            has_all_readings: false,
        });
    }
    tasks
}

impl Store {
    /// GPU-hours, busy and idle hours, watt-hours and cost over a period. Each minute counts as its last
    /// scrape stood, and a minute in a gap counts for no one.
    ///
    /// `progress` is told the part of the work that is done, from 0 to 1.
    pub async fn history(
        &self,
        selection: &Selection,
        period: Period,
        prices: &Prices,
        mut progress: impl FnMut(f64),
    ) -> Result<History, SourceError> {
        let survey = self.survey(period, &mut |part| progress(part * SURVEY_WORK)).await?;
        let prices = match &prices.fixed {
            Some(fixed) => fixed.clone(),
            None => self.recorded_prices(period).await?,
        };
        let plans = stream::iter(pieces(&survey, &prices)).map(|piece| self.tasks(&survey, piece));
        let tasks: Vec<Task> = plans.buffered(QUERIES_AT_ONCE).try_concat().await?;

        let queries = Queries::new(selection);
        let mut answers = stream::iter(&tasks).map(|task| self.run(task, &queries)).buffered(QUERIES_AT_ONCE);
        let mut tally = Tally::new(selection);
        let mut fleet_hours = 0.0;
        for (index, task) in tasks.iter().enumerate() {
            for Sample { labels, value } in answers.try_next().await?.into_iter().flatten() {
                match task.sum {
                    Sum::Fleet => fleet_hours += value,
                    Sum::Unseen => tally.add_unseen(&labels, value),
                    Sum::Of(Measure::Gpus) => {
                        let state = promql::state(&labels);
                        let price = prices.at(labels.get("modelName"), task.piece.start);
                        tally.add(&labels, state, Measure::Gpus, value);
                        tally.add_cost(&labels, state, price.map(|price| price * value));
                        if task.has_all_readings {
                            tally.add(&labels, state, Measure::GpusWithActivity, value);
                            tally.add(&labels, state, Measure::GpusWithPower, value);
                        }
                        if !task.hazards.overlap {
                            fleet_hours += value;
                        }
                    }
                    Sum::Of(measure) => tally.add(&labels, promql::state(&labels), measure, value),
                }
            }
            progress(SURVEY_WORK + (1.0 - SURVEY_WORK) * (index + 1) as f64 / tasks.len() as f64);
        }
        Ok(History { breakdown: tally.finish(fleet_hours), coverage: survey.coverage })
    }

    async fn tasks(&self, survey: &Survey, piece: Period) -> Result<Vec<Task>, SourceError> {
        let mut answers = Vec::new();
        if survey.hazards(piece).frozen {
            let query = promql::frozen_cards();
            answers = within_limits(piece, |piece| self.query_hours(&query, piece)).await?;
        }
        let frozen = answers.iter().flatten().map(|card| card.labels.get("UUID")).collect();
        Ok(plan(survey, piece, &frozen))
    }

    async fn run(&self, task: &Task, queries: &Queries<'_>) -> Result<Vec<Sample>, SourceError> {
        let query = match task.sum {
            Sum::Of(measure) => queries.of_cards(&task.cards).measure(measure, task.hazards),
            Sum::Unseen => queries.unseen(),
            Sum::Fleet => promql::fleet(),
        };
        let answers = within_limits(task.piece, |piece| self.query_hours(&query, piece)).await?;
        Ok(answers.into_iter().flatten().collect())
    }
}
