//! The figures that are kept of every run, and their spread.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::measurement::{Cost, Figures};

/// What the system says of one analysis, from lowering the module to the last fixpoint.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Usage {
    pub seconds: f64,
    /// Of all threads.
    pub cpu_seconds: Option<f64>,
    /// The most that it added to the process's resident heap.
    pub heap_bytes: Option<u64>,
    /// Of the whole process.
    pub peak_bytes: Option<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Sample {
    #[serde(flatten)]
    pub usage: Usage,
    pub split_seconds: f64,
    pub fixpoint_seconds: f64,
    pub derive_seconds: f64,
    pub ground_seconds: f64,
    pub solve_seconds: f64,
    pub setup_seconds: f64,
    pub rows: usize,
    pub firings: u64,
    pub rises: u64,
    pub given_up: usize,
    /// Deriving, grounding and solving together.
    pub attribute_seconds: BTreeMap<String, f64>,
}

impl Sample {
    pub fn of(figures: &Figures, usage: Usage) -> Self {
        let Figures { split_seconds, fixpoint_seconds, setup_seconds, .. } = *figures;
        let Cost { derive_seconds, ground_seconds, solve_seconds, rows, firings, rises, given_up, .. } = figures.total;
        let whole = |cost: &Cost| cost.derive_seconds + cost.ground_seconds + cost.solve_seconds;
        Self {
            usage,
            split_seconds,
            fixpoint_seconds,
            derive_seconds,
            ground_seconds,
            solve_seconds,
            setup_seconds,
            rows,
            firings,
            rises,
            given_up,
            attribute_seconds: figures.attributes.iter().map(|(name, cost)| (name.clone(), whole(cost))).collect(),
        }
    }
}

/// The spreads over all runs. A figure that the system does not give has none.
#[derive(Serialize)]
pub(super) struct Summary {
    pub seconds: Option<Spread>,
    pub cpu_seconds: Option<Spread>,
    pub fixpoint_seconds: Option<Spread>,
    pub solve_seconds: Option<Spread>,
    pub heap_bytes: Option<Spread>,
}

impl Summary {
    pub fn of(samples: &[Sample]) -> Self {
        let spread = |figure: fn(&Sample) -> Option<f64>| Spread::of(samples.iter().filter_map(figure).collect());
        Self {
            seconds: spread(|sample| Some(sample.usage.seconds)),
            cpu_seconds: spread(|sample| sample.usage.cpu_seconds),
            fixpoint_seconds: spread(|sample| Some(sample.fixpoint_seconds)),
            solve_seconds: spread(|sample| Some(sample.solve_seconds)),
            heap_bytes: spread(|sample| Some(sample.usage.heap_bytes? as f64)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(super) struct Spread {
    pub median: f64,
    pub min: f64,
    pub max: f64,
}

impl Spread {
    fn of(mut values: Vec<f64>) -> Option<Self> {
        values.sort_by(f64::total_cmp);
        let (&min, &max) = values.first().zip(values.last())?;
        Some(Self { median: values[(values.len() - 1) / 2].midpoint(values[values.len() / 2]), min, max })
    }
}

#[cfg(test)]
mod tests {
    use super::Spread;

    #[test]
    fn the_median_of_an_even_count_lies_between_the_middle_two() {
        assert_eq!(Spread::of(vec![9.0, 1.0, 2.0]), Some(Spread { median: 2.0, min: 1.0, max: 9.0 }));
        assert_eq!(Spread::of(vec![9.0, 1.0, 4.0, 2.0]), Some(Spread { median: 3.0, min: 1.0, max: 9.0 }));
        assert_eq!(Spread::of(Vec::new()), None);
    }
}
