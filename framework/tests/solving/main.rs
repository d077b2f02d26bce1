//! The framework alone: strategies, stages, budgets, faults and laws.

mod blocks;
mod budgets;
mod chains;
mod compile_errors;
mod faults;
mod laws;
mod network;
mod relations;
mod rows;
mod sharing;
mod strategies;
mod waves;
mod widening;

use ascribe_framework::{Settings, strategy};

/// Each built-in strategy on one thread and on two, watched and rechecked, with a label for messages.
fn every_setting() -> impl Iterator<Item = (String, Settings)> {
    strategy::built_in().into_iter().flat_map(|strategy| {
        [1, 2].map(|threads| {
            let mut settings = checked();
            (settings.strategy, settings.threads) = (strategy.clone(), threads);
            (format!("{} on {threads} threads", strategy.name()), settings)
        })
    })
}

fn checked() -> Settings {
    let mut settings = Settings::default();
    settings.check = true;
    settings
}

fn firings(stages: &[ascribe_framework::statistics::StageStatistics]) -> u64 {
    stages.iter().flat_map(|stage| &stage.rules).map(|rule| rule.firings).sum()
}
