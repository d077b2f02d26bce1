//! All attributes together, on seeded programs.

use ascribe::framework::{Budget, strategy};
use ascribe_testkit::{random_program, random_program_without_exceptions};

use crate::common::{all, optimize, parse, run};

#[test]
fn behaviour_is_kept() {
    for seed in 0..40 {
        let source = random_program_without_exceptions(seed);
        let before = run(&source, false);
        assert!(!before.stdout.is_empty(), "seed {seed} prints nothing");
        assert_eq!(run(&optimize(&all(), &source), seed % 4 == 0), before, "seed {seed}");
    }
}

#[test]
fn all_strategies_write_the_same_bytes() {
    for seed in 100..103 {
        let source = random_program(seed);
        let expected = optimize(&all(), &source);
        for strategy in strategy::built_in() {
            let ascribe = all().threads(2).strategy(strategy.name()).unwrap();
            assert!(optimize(&ascribe, &source) == expected, "seed {seed} under {}", strategy.name());
        }
    }
}

#[test]
fn a_budget_loses_facts_but_invents_none() {
    for seed in 200..202 {
        let source = random_program_without_exceptions(seed);
        let (full, before) = (all().analyze(&mut parse(&source)).unwrap(), run(&source, false));
        let rules = full.solution().statistics().iter().flat_map(|stage| &stage.rules);
        let steps: u64 = rules.map(|rule| rule.firings).sum();
        for tenths in 0..10 {
            let mut budget = Budget::default();
            budget.max_steps = Some(steps * tenths / 10);
            let (ascribe, case) = (all().budget(budget), format!("seed {seed}, {tenths} tenths of the steps"));
            let cut = ascribe.analyze(&mut parse(&source)).unwrap();
            assert!(tenths > 0 || cut.solution().given_up() > 0, "{case}");
            assert!(full.solution().is_below(cut.solution()), "{case}");
            assert_eq!(run(&optimize(&ascribe, &source), false), before, "{case}");
        }
    }
}
