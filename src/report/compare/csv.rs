//! A comparison as comma-separated values, with one row for each run.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::Comparison;

const COLUMNS: [&str; 22] = [
    "input",
    "setting",
    "strategy",
    "run",
    "seconds",
    "cpu_seconds",
    "split_seconds",
    "fixpoint_seconds",
    "derive_seconds",
    "ground_seconds",
    "solve_seconds",
    "setup_seconds",
    "heap_bytes",
    "peak_bytes",
    "rows",
    "firings",
    "rises",
    "given_up",
    "agrees",
    "more_precise",
    "less_precise",
    "incomparable",
];

impl Comparison {
    pub fn csv(&self) -> String {
        let mut out = COLUMNS.join(",") + "\n";
        for (input, row) in self.inputs.iter().flat_map(|input| input.strategies.iter().map(move |row| (input, row))) {
            let total = row.figures.total;
            for (run, sample) in (1..).zip(&row.samples) {
                let own = json!(sample);
                let shared = json!({
                    "input": input.name,
                    "setting": row.setting,
                    "strategy": row.figures.strategy,
                    "run": run,
                    "agrees": total.agrees,
                    "more_precise": total.precision.more,
                    "less_precise": total.precision.less,
                    "incomparable": total.precision.incomparable,
                });
                out += &COLUMNS.map(|column| field(shared.get(column).unwrap_or(&own[column]))).join(",");
                out.push('\n');
            }
        }
        out
    }
}

fn field(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) if text.contains([',', '"', '\r', '\n']) => {
            format!("\"{}\"", text.replace('"', "\"\"")).into()
        }
        Value::String(text) => text.into(),
        number => number.to_string().into(),
    }
}
