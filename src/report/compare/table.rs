//! A comparison as text.

use std::collections::BTreeSet;
use std::fmt::Write;

use indicatif::{HumanBytes, HumanCount};

use super::measurement::{Cost, Figures, Precision};
use super::sample::Spread;
use super::{Comparison, Input, Row};

const ATTRIBUTE_HEADINGS: [&str; 9] =
    ["attribute", "strategy", "derive ms", "ground ms", "solve ms", "rows", "firings", "rising joins", "heap"];
const TOTAL_HEADINGS: [&str; 9] = [
    "strategy",
    "median ms",
    "min-max ms",
    "processor ms",
    "solve ms",
    "firings",
    "rising joins",
    "heap",
    "peak memory",
];
const PRECISION_HEADINGS: [&str; 3] = ["more precise", "less precise", "incomparable"];

impl Comparison {
    pub fn table(&self) -> String {
        let mut out = String::new();
        for input in &self.inputs {
            _ = writeln!(out, "{}, by attribute\n{}", input.name, aligned(&input.by_attribute(), 2));
            _ = writeln!(out, "{}, in total\n{}", input.name, aligned(&input.totals(), 1));
        }
        out.pop();
        out
    }
}

impl Input {
    fn by_attribute(&self) -> Vec<Vec<String>> {
        let mut lines = vec![self.headings(ATTRIBUTE_HEADINGS)];
        let mut add = |name: &str, columns: &dyn Fn(&Figures) -> Vec<String>| {
            for (index, row) in self.strategies.iter().enumerate() {
                let names = vec![if index == 0 { name } else { "" }.to_owned(), row.label.clone()];
                lines.push([names, columns(&row.figures)].concat());
            }
        };
        let only_time = |seconds| vec![String::new(), String::new(), milliseconds(seconds)];
        add("(set-up)", &|figures| only_time(figures.setup_seconds));
        if self.strategies.iter().any(|row| row.figures.split_seconds > 0.0) {
            add("(split)", &|figures| only_time(figures.split_seconds));
        }
        for name in self.strategies.iter().flat_map(|row| row.figures.attributes.keys()).collect::<BTreeSet<_>>() {
            add(name, &|figures| {
                let Some(&cost) = figures.attributes.get(name) else { return Vec::new() };
                let times = [cost.derive_seconds, cost.ground_seconds, cost.solve_seconds].map(milliseconds);
                let counts = [cost.rows as u64, cost.firings, cost.rises].map(count);
                [&times[..], &counts, &[size(cost.heap_bytes)], &self.outcome(cost)].concat()
            });
        }
        lines
    }

    fn totals(&self) -> Vec<Vec<String>> {
        let median = |spread: Option<Spread>| spread.map_or("-".to_owned(), |spread| milliseconds(spread.median));
        let ends = |spread: Spread| format!("{}-{}", milliseconds(spread.min), milliseconds(spread.max));
        let line = |Row { label, figures, summary, .. }: &Row| {
            let columns = vec![
                label.clone(),
                median(summary.seconds),
                summary.seconds.map(ends).unwrap_or_default(),
                median(summary.cpu_seconds),
                median(summary.solve_seconds),
                count(figures.total.firings),
                count(figures.total.rises),
                size(summary.heap_bytes.map(|spread| spread.median as u64)),
                size(figures.peak_bytes),
            ];
            [columns, self.outcome(figures.total)].concat()
        };
        [self.headings(TOTAL_HEADINGS)].into_iter().chain(self.strategies.iter().map(line)).collect()
    }

    fn has_settings(&self) -> bool {
        self.strategies.iter().any(|row| row.setting != super::DEFAULT_SETTING)
    }

    fn shows_precision(&self) -> bool {
        self.has_settings() || self.strategies.iter().any(|row| row.figures.total.precision != Precision::default())
    }

    fn headings(&self, first: [&str; 9]) -> Vec<String> {
        let precision = PRECISION_HEADINGS.into_iter().filter(|_| self.shows_precision());
        let all = first.into_iter().chain(precision).chain(["fixpoint"]);
        all.map(|heading| if heading == "strategy" && self.has_settings() { "setting" } else { heading }.to_owned())
            .collect()
    }

    fn outcome(&self, Cost { agrees, precision: Precision { more, less, incomparable }, .. }: Cost) -> Vec<String> {
        let verdict = match agrees {
            Some(true) => "agrees",
            Some(false) => "DIFFERS",
            None => "budget ran out",
        };
        let counts = [more, less, incomparable].into_iter().filter(|_| self.shows_precision());
        counts.map(|cells| count(cells as u64)).chain([verdict.to_owned()]).collect()
    }
}

fn milliseconds(seconds: f64) -> String {
    format!("{:.2}", seconds * 1000.0)
}

fn count(count: u64) -> String {
    HumanCount(count).to_string()
}

fn size(bytes: Option<u64>) -> String {
    bytes.map_or("-".to_owned(), |bytes| HumanBytes(bytes).to_string())
}

/// The first `names` columns are flush left, and the others flush right.
fn aligned(rows: &[Vec<String>], names: usize) -> String {
    let widest =
        |column: usize| rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max().unwrap_or(0);
    let (widths, mut out) = ((0..rows[0].len()).map(widest).collect::<Vec<_>>(), String::new());
    for row in rows {
        for (column, (text, &width)) in row.iter().zip(&widths).enumerate() {
            _ = if column < names { write!(out, "  {text:<width$}") } else { write!(out, "  {text:>width$}") };
        }
        out.truncate(out.trim_end().len());
        out.push('\n');
    }
    out
}
