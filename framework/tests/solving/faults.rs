//! A fault in the rules or in a strategy ends the solve with an error that names it.

use std::sync::Arc;

use ascribe_framework::lattice::{Flat, Max};
use ascribe_framework::strategy::{Graph, Solver, Stop};
use ascribe_framework::{Database, Error, Program, Rules, Settings, Strategy, relations, rules};

use crate::{checked, every_setting};

fn fault<R: Rules>(settings: &Settings) -> Error {
    Program::default().with::<R>("faulty").solve(&Database::default(), settings).unwrap_err()
}

rules! {
    struct Contrary;
    lattice mood(u32): Flat<u8>;
    mood[0_u32] := Flat::Just(1);
    /// It changes its mind.
    mood[1_u32] := Flat::Just(if *x == Flat::Any { 9 } else { 2 }) <-- x = mood[0_u32];
    mood[0_u32] = x <-- x = mood[1_u32];
}

#[test]
fn a_rule_that_is_not_monotone_is_named_with_both_inputs() {
    for (label, settings) in every_setting() {
        let Error::NotMonotone { rule, cell, smaller, larger, .. } = fault::<Contrary>(&settings) else {
            panic!("{label}")
        };
        assert_eq!((rule.text, cell.to_string()), ("It changes its mind", "mood[1]".to_owned()), "{label}");
        assert!(rule.file.ends_with("faults.rs"));
        let expected = [format!("{:?}", [Flat::Just(1)]), "2".into(), format!("{:?}", [Flat::<u8>::Any]), "9".into()];
        assert_eq!([smaller.inputs, smaller.result, larger.inputs, larger.result], expected, "{label}");
    }
}

rules! {
    struct Counter;
    lattice count(u32): Max<u64>;
    /// It is one more.
    count[4_u32] := Max(x.0.saturating_add(1)) <-- x = count[4_u32];
}

#[test]
fn a_cell_that_keeps_climbing_is_named() {
    for (label, mut settings) in every_setting().filter(|(_, settings)| settings.threads == 1) {
        settings.check = false;
        let Error::KeepsClimbing { rule, cell, .. } = fault::<Counter>(&settings) else { panic!("{label}") };
        assert_eq!((rule.text, cell.to_string()), ("It is one more", "count[4]".to_owned()), "{label}");
    }
}

struct OnePass;

impl Strategy for OnePass {
    fn name(&self) -> &str {
        "one-pass"
    }

    fn solve(&self, graph: &Graph, solver: &mut Solver<'_>) -> Result<(), Stop> {
        graph.instances().iter().try_for_each(|&instance| solver.fire(instance).map(drop))
    }
}

#[test]
fn the_recheck_catches_a_strategy_that_stops_too_soon() {
    let mut settings = checked();
    settings.strategy = Arc::new(OnePass);
    let Error::NotAFixpoint { rule, gives, holds, .. } = fault::<Counter>(&settings) else { panic!("another error") };
    assert_eq!((rule.text, &*gives, &*holds), ("It is one more", "2", "1"));
}

rules! {
    struct Liar;
    lattice lies(u32): bool;
    /// It lies unless it is honest.
    lies[0_u32] := true <-- !honest[0_u32];
}

rules! {
    struct Witness;
    lattice honest(u32): bool;
    honest[0_u32] := true <-- lies[0_u32];
}

#[test]
fn negation_through_a_cycle_of_blocks_is_named() {
    let Error::NegationCycle { rule, read, head, .. } = fault::<Liar>(&checked()) else { panic!("another error") };
    assert_eq!((rule.text, read, head), ("It lies unless it is honest", "honest", "lies"));
}

relations! {
    forgotten(u32);
}

rules! {
    struct Reader;
    relation copied(u32);
    copied(x) <-- forgotten(x);
}

#[test]
fn an_input_that_was_never_inserted_is_named() {
    assert!(matches!(fault::<Reader>(&checked()), Error::MissingRelation { relation: "forgotten", .. }));
}
