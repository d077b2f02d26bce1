//! A solve that stops early is never more optimistic than one that finishes.

use std::time::Instant;

use crate::network::{Answer, Network};
use crate::{checked, every_setting, firings};

#[test]
fn at_any_number_of_steps() {
    for seed in 0..6 {
        let network = Network::random(seed);
        for (label, mut settings) in every_setting() {
            let full = network.solve(&settings).unwrap();
            let needed = firings(full.statistics());
            for steps in (0..8).chain((1..12).map(|twelfths| needed * twelfths / 12)) {
                settings.budget.max_steps = Some(steps);
                let (cut, case) = (network.solve(&settings).unwrap(), format!("seed {seed}, {label}, {steps} steps"));
                assert!(full.is_below(&cut), "{case}");
                assert!(firings(cut.statistics()) <= steps, "{case}");
                assert!(cut.given_up() > 0 || Answer::of(&cut) == Answer::of(&full), "a silent loss: {case}");
            }
        }
    }
}

#[test]
fn after_a_deadline_or_a_cancellation() {
    let network = Network::random(1);
    let full = network.solve(&checked()).unwrap();
    for (label, settings) in every_setting() {
        let (mut late, cancelled) = (settings.clone(), settings);
        late.budget = Default::default();
        late.budget.deadline = Some(Instant::now());
        cancelled.budget.cancel.cancel();
        for settings in [&late, &cancelled] {
            let cut = network.solve(settings).unwrap();
            assert!(cut.given_up() > 0 && full.is_below(&cut) && !cut.is_below(&full), "{label}");
        }
    }
}
