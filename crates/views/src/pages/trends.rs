//! The page of trends: each model's figures in each day, week or month, against the one before.

use labelgraft_figures::facts::OF_JOBS;
use labelgraft_figures::{Answers, Every, Question, TrendFigures, TrendPart, ratio};

use crate::chart::{Chart, NO_READINGS};
use crate::notices;
use crate::page::{Choice, Page, Panel, Tile};
use crate::request::Request;
use crate::table::{Cell, Table, figure, text};
use crate::unit::Unit;

/// One of the figures that are compared.
struct Measure {
    key: &'static str,
    key_of_change: &'static str,
    name: &'static str,
    unit: Unit,
    value: fn(&TrendFigures) -> Option<f64>,
    /// Whether it grows with the length of its period.
    is_sum: bool,
}

const fn measure(
    keys: [&'static str; 2],
    name: &'static str,
    unit: Unit,
    value: fn(&TrendFigures) -> Option<f64>,
) -> Measure {
    Measure {
        key: keys[0],
        key_of_change: keys[1],
        name,
        unit,
        value,
        is_sum: matches!(unit, Unit::Cost | Unit::Number),
    }
}

const MEASURES: [Measure; 6] = [
    measure(["allocation", "allocation_change"], "Allocated", Unit::Ratio, |it| it.allocation),
    measure(["utilisation", "utilisation_change"], "Utilisation", Unit::Ratio, |it| it.utilisation),
    measure(["idle_cost", "idle_cost_change"], "Idle cost", Unit::Cost, |it| it.idle_cost),
    measure(["gpu_hours_waited", "gpu_hours_waited_change"], "GPU-hours waited", Unit::Number, |it| {
        it.gpu_hours_waited
    }),
    measure(["median_wait_seconds", "median_wait_change"], "Median wait", Unit::Seconds, |it| it.median_wait),
    measure(["p90_wait_seconds", "p90_wait_change"], "9 in 10 within", Unit::Seconds, |it| it.long_wait),
];

/// Some figures, and the hours of history that they are of.
type Observed<'a> = (&'a TrendFigures, f64);

impl Measure {
    /// The difference of two ratios, or else the change as a part of the earlier figure.
    fn change(&self, now: Observed<'_>, before: Option<Observed<'_>>) -> Option<f64> {
        let comparable = |(figures, hours): Observed<'_>| {
            ratio((self.value)(figures), Some(if self.is_sum { hours } else { 1.0 }))
        };
        let (now, before) = (comparable(now)?, comparable(before?)?);
        if self.unit == Unit::Ratio || now == before {
            Some(now - before)
        } else {
            ratio(Some(now - before), Some(before))
        }
    }

    fn in_words(&self, change: Option<f64>) -> String {
        let Some(percent) = change.map(|change| (change * 100.0).round()) else { return String::new() };
        let unit = if self.unit == Unit::Ratio { " pt" } else { "%" };
        match percent {
            0.0 => "no change".to_owned(),
            _ => format!("{} {}{unit}", if percent > 0.0 { '▲' } else { '▼' }, percent.abs()),
        }
    }
}

pub(super) fn question(request: &Request) -> Question {
    Question {
        facts: OF_JOBS.to_vec(),
        wants_runs: true,
        wants_timeline: true,
        trend_parts: request.every().within(request.period, &request.locale.zone),
        ..request.question(&[])
    }
}

pub(super) fn page(request: &Request, answers: &Answers) -> Page {
    let every = request.every();
    let mut page = Page::new("Trends", format!("Each {every} against the one before"));
    page.notices = notices::of_hours(request, answers);
    if !request.viewer.sees_all() {
        page.notices.push("Idle costs and waits are those of your own jobs and your teams'.".to_owned());
    }
    let choice = |other: Every| Choice {
        text: format!("By {other}"),
        link: request.with_option("every", &other.to_string()),
        is_current: other == every,
    };
    page.choices = [Every::Day, Every::Week, Every::Month].map(choice).into();

    let parts = notices::or_missing(&answers.past.trends);
    let newest = parts.as_ref().ok().and_then(|parts| Some((parts.last()?, parts.iter().rev().nth(1))));
    let tile = |measure: &Measure| {
        let value = newest.and_then(|(part, _)| (measure.value)(&part.all));
        let change = newest.and_then(|(part, before)| measure.change(of_all(part), before.map(of_all)));
        let remark = format!("latest {every} {}", measure.in_words(change));
        Tile::new(measure.key, measure.name, measure.unit, value).remark(remark.trim_end())
    };
    page.tiles = MEASURES.iter().map(tile).collect();

    let chart = notices::timeline(answers).and_then(|timeline| {
        Chart::new(timeline.steps, Unit::Ratio, request)
            .line(["allocation", "Allocated"], "held", timeline.values(|it| it.allocation()))
            .line(
                ["utilisation", "Utilisation"],
                "busy",
                timeline.values(|it| it.held().total().utilisation()),
            )
            .finish(NO_READINGS)
    });
    let remark = "Sums are compared by the hour of history, so a period that has not ended is comparable. A wait counts for \
                  the model that the job then ran on. Waits need the series about jobs, and no filter on cards.";
    let mut trends = Panel::table("trends", "By model", parts.map(|parts| table(parts, request)))
        .priced(request)
        .remark(remark)
        .wide();
    trends.has_hours = true;
    page.panels = vec![Panel::new("rates", "Allocation and utilisation", chart).wide(), trends];
    page
}

fn of_all(part: &TrendPart) -> Observed<'_> {
    (&part.all, part.hours_with_history)
}

/// A row for each model in each part. A model's rows are together, and its newest is first.
fn table(parts: &[TrendPart], request: &Request) -> Table {
    let mut columns =
        vec![text("modelName", "Model"), text("period", "Period"), text("from", ""), text("to", "")];
    columns.push(figure("hours_with_history", "", Unit::Number));
    for measure in &MEASURES {
        columns.extend([
            figure(measure.key, measure.name, measure.unit),
            figure(measure.key_of_change, "", Unit::Ratio),
        ]);
    }
    let mut table = Table::new(&columns, "No GPU passes the filters.");
    let mut models = Vec::from_iter(parts.iter().flat_map(|part| part.by_model.keys()));
    models.sort_by_key(|model| (model.is_empty(), *model));
    models.dedup();
    for model in models {
        let observed =
            |index: usize| Some((parts[index].by_model.get(model)?, parts[index].hours_with_history));
        for (index, part) in parts.iter().enumerate().rev() {
            let Some(now) = observed(index) else { continue };
            let locale = &request.locale;
            let name =
                Cell::from(model.as_str()).aside(&[if model.is_empty() { "model not known" } else { "" }]);
            let times = [
                locale.period_in_short(part.period),
                locale.zone.write(part.period.start),
                locale.zone.write(part.period.end),
            ];
            let mut row = vec![name];
            row.extend(times.map(|text| Cell::from(text.as_str())));
            row.push(Some(part.hours_with_history).into());
            for measure in &MEASURES {
                let change = measure.change(now, index.checked_sub(1).and_then(observed));
                row.extend([
                    Cell::from((measure.value)(now.0)).aside(&[&measure.in_words(change)]),
                    change.into(),
                ]);
            }
            table.push(row);
        }
    }
    table
}
