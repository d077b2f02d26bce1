//! A comparison as text.

use std::fmt::Write;

use indicatif::{HumanBytes, HumanCount};

use super::Comparison;
use super::measurement::Cost;

const COST_HEADINGS: [&str; 5] = ["solve ms", "firings", "rising joins", "cell memory", "fixpoint"];

impl Comparison {
    pub fn table(&self) -> String {
        let mut out = String::new();
        for input in &self.inputs {
            let mut by_attribute = vec![row(["attribute", "strategy"], COST_HEADINGS)];
            for attribute in input.strategies[0].attributes.keys() {
                for (index, figures) in input.strategies.iter().enumerate() {
                    let cost = figures.attributes.get(attribute).copied().unwrap_or_default();
                    by_attribute.push(row([if index == 0 { attribute } else { "" }, &figures.strategy], columns(cost)));
                }
            }
            let mut totals = vec![row(["strategy", "ground+solve ms", "peak memory"], COST_HEADINGS)];
            for figures in &input.strategies {
                let peak = figures.peak_bytes.map_or("-".to_owned(), |bytes| HumanBytes(bytes).to_string());
                let whole = milliseconds(figures.fixpoint_seconds);
                totals.push(row([&figures.strategy, &whole, &peak], columns(figures.total)));
            }
            _ = writeln!(out, "{}, by attribute\n{}", input.name, aligned(&by_attribute, 2));
            _ = writeln!(out, "{}, in total\n{}", input.name, aligned(&totals, 1));
        }
        out.pop();
        out
    }
}

fn milliseconds(seconds: f64) -> String {
    format!("{:.2}", seconds * 1000.0)
}

fn columns(cost: Cost) -> [String; 5] {
    let verdict = match cost.agrees {
        Some(true) => "agrees",
        Some(false) => "DIFFERS",
        None => "budget ran out",
    };
    [
        milliseconds(cost.solve_seconds),
        HumanCount(cost.firings).to_string(),
        HumanCount(cost.rises).to_string(),
        HumanBytes(cost.bytes as u64).to_string(),
        verdict.to_owned(),
    ]
}

fn row<const N: usize>(first: [&str; N], rest: [impl Into<String>; 5]) -> Vec<String> {
    first.into_iter().map(str::to_owned).chain(rest.map(Into::into)).collect()
}

/// The first `names` columns are flush left, and the others flush right.
fn aligned(rows: &[Vec<String>], names: usize) -> String {
    let widest = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let (widths, mut out) = ((0..rows[0].len()).map(widest).collect::<Vec<_>>(), String::new());
    for row in rows {
        for (column, (text, &width)) in row.iter().zip(&widths).enumerate() {
            _ = if column < names { write!(out, "  {text:<width$}") } else { write!(out, "  {text:>width$}") };
        }
        out.push('\n');
    }
    out
}
