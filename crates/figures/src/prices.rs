//! The price of a GPU-hour, by model and minute.

use std::collections::BTreeMap;

use crate::{InputError, MINUTE_MILLIS, Period, Series};

/// A recorded price also stands for this many minutes around it that have none. After Prometheus starts,
/// its first scrape can come before its first evaluation of the rules.
const REACH_MINUTES: i64 = 10;

/// Each model's prices.
#[derive(Clone, Debug, Default)]
pub struct Prices {
    models: BTreeMap<String, ModelPrices>,
}

/// One model's prices. The stretches are in order, and do not overlap.
#[derive(Clone, Debug, Default)]
pub(crate) struct ModelPrices(Vec<Stretch>);

/// The minutes from `start` up to `end`, in which a model had one price.
#[derive(Clone, Copy, Debug)]
struct Stretch {
    start: i64,
    end: i64,
    price: f64,
}

impl Prices {
    /// One price for each `modelName`, at all times.
    pub fn fixed(prices: impl IntoIterator<Item = (String, f64)>) -> Result<Self, InputError> {
        let mut models = BTreeMap::new();
        for (model, price) in prices {
            if !price.is_finite() || price < 0.0 {
                return Err(InputError::Price(model));
            }
            models.insert(model, ModelPrices(vec![Stretch { start: i64::MIN, end: i64::MAX, price }]));
        }
        Ok(Self { models })
    }

    /// The prices that a store recorded, from each model's values at the end of each minute, in order of time.
    pub fn recorded(series: &[Series]) -> Self {
        let mut models = BTreeMap::<_, ModelPrices>::new();
        for Series { labels, points } in series {
            let model = models.entry(labels.get("modelName").to_owned()).or_default();
            for point in points {
                model.record(point.millis / MINUTE_MILLIS - 1, point.value);
            }
        }
        Self { models }
    }

    /// The time whose recorded prices bear on a period.
    pub fn time_needed(period: Period) -> Period {
        Period { start: period.start - REACH_MINUTES, end: period.end + REACH_MINUTES }
    }

    pub(crate) fn of(&self, model: &str) -> &ModelPrices {
        static NONE: ModelPrices = ModelPrices(Vec::new());
        self.models.get(model).unwrap_or(&NONE)
    }
}

impl ModelPrices {
    fn record(&mut self, minute: i64, price: f64) {
        let mut new = Stretch { start: minute - REACH_MINUTES, end: minute + 1 + REACH_MINUTES, price };
        if let Some(last) = self.0.last_mut()
            && last.end >= new.start
        {
            if last.price == price {
                last.end = new.end;
                return;
            }
            last.end = last.end.min(minute);
            new.start = last.end;
        }
        self.0.push(new);
    }

    pub(crate) fn at(&self, minute: i64) -> Option<f64> {
        let stretch = self.0.get(self.0.partition_point(|stretch| stretch.end <= minute))?;
        (stretch.start <= minute).then_some(stretch.price)
    }
}
