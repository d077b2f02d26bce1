//! All attributes together, on seeded programs.

use ascribe::framework::{Budget, Settings, strategy};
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

#[test]
fn under_every_strategy_no_cut_off_is_more_optimistic_than_the_fixpoint() {
    let sources = [include_str!("../../examples/counter.ll"), include_str!("../../examples/demo.ll")];
    for (source, strategy) in
        sources.iter().flat_map(|source| strategy::built_in().into_iter().map(move |s| (source, s)))
    {
        let ascribe = all().strategy(strategy.name()).unwrap();
        let (ir, program) = (parse(source).lower(), ascribe.program());
        let (database, mut settings) = (ascribe.database(&ir), Settings::default());
        settings.strategy = strategy;
        let full = program.solve(&database, &settings).unwrap();
        let steps: u64 = full.statistics().iter().flat_map(|stage| &stage.rules).map(|rule| rule.firings).sum();
        for twentieths in 0..20 {
            settings.budget.max_steps = Some(steps * twentieths / 20);
            let cut = program.solve(&database, &settings).unwrap();
            assert!(full.is_below(&cut), "{settings:?}\n{source}");
        }
    }
}

#[test]
fn peeled_loops_run_as_before() {
    let mut peeled = 0;
    for seed in 300..312 {
        let source = random_program_without_exceptions(seed);
        let mut module = parse(&source);
        let analysis = all().analyze(&mut module).unwrap();
        let loops = ascribe::analyses::claims::short_loops(&analysis);
        module.peel(analysis.ir(), &loops).unwrap();
        module.verify().unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert_eq!(run(&String::from_utf8(module.to_text()).unwrap(), false), run(&source, false), "seed {seed}");
        peeled += loops.len();
    }
    assert!(peeled > 10, "{peeled}");
}
