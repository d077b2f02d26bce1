//! The combinators obey the laws, and the checks catch lattices that do not.

use ascribe_framework::lattice::{BitSet, BoundedSet, Dual, Flat, Map, Max, Powerset, update};
use ascribe_framework::laws::proptest::prelude::{Strategy, any};
use ascribe_framework::laws::{Violation, check_lattice, check_monotone, check_transfer, check_widening};
use ascribe_framework::{Lattice, Widen};

use crate::network::Level;

#[test]
fn the_combinators_obey_them() -> Result<(), Violation> {
    let flat = || (0..3_u8).prop_map(Flat::Just);
    check_lattice(any::<bool>())?;
    check_lattice(flat())?;
    check_lattice(any::<i8>().prop_map(Max))?;
    check_lattice(flat().prop_map(Dual))?;
    check_lattice((0..12_u8).prop_map(|n| BoundedSet::from_iter([n])))?;
    check_lattice((0..5_u8).prop_map(|n| BoundedSet::with_limit(2, [n])))?;
    check_lattice((0..6_u8).prop_map(|n| Powerset::from_iter([n])))?;
    let bits =
        |(n, all_but): (u32, bool)| if all_but { BitSet::top().without(n * 40) } else { BitSet::from_iter([n * 40]) };
    check_lattice((0..6_u32, any::<bool>()).prop_map(bits))?;
    check_lattice((flat(), any::<bool>()))?;
    check_lattice((flat(), any::<bool>(), any::<u8>().prop_map(Max)))?;
    check_lattice((flat(), 0..3_u8, flat()).prop_map(|(rest, key, value)| Map::uniform(rest).with(key, value)))?;
    check_widening((0..=200_u32).prop_map(Level), &7)
}

/// A maximum, with the fault that the parameter names.
#[derive(Clone, Debug, PartialEq)]
struct Faulty<const FAULT: u8>(u8);

const SILENT_JOIN: u8 = 0;
const ADDING_JOIN: u8 = 1;
const ROUNDS_DOWN: u8 = 2;

impl<const FAULT: u8> Lattice for Faulty<FAULT> {
    fn bottom() -> Self {
        Self(0)
    }

    fn top() -> Self {
        Self(u8::MAX)
    }

    fn join(&mut self, other: &Self) -> bool {
        let joined = if FAULT == ADDING_JOIN { self.0.saturating_add(other.0) } else { self.0.max(other.0) };
        update(self, Self(joined)) && FAULT != SILENT_JOIN
    }

    fn meet(&mut self, other: &Self) -> bool {
        update(self, Self(self.0.min(other.0)))
    }
}

impl<const FAULT: u8> Widen for Faulty<FAULT> {
    type Thresholds = ();

    fn round_up(&mut self, (): &()) {
        self.0 = self.0.min(100);
    }
}

#[track_caller]
fn assert_violation(outcome: Result<(), Violation>, expected: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn a_broken_lattice_gets_the_law_and_a_small_counterexample() {
    assert_violation(check_lattice(any::<u8>().prop_map(Faulty::<SILENT_JOIN>)), "join must return whether it changed");
    assert_violation(
        check_lattice(any::<u8>().prop_map(Faulty::<ADDING_JOIN>)),
        "join must be idempotent, but not for a = Faulty(1), b = Faulty(0), c = Faulty(0)",
    );
    assert_violation(check_widening(any::<u8>().prop_map(Faulty::<ROUNDS_DOWN>), &()), "rounding up must not lower");
}

#[test]
fn a_broken_transfer_function_gets_a_small_counterexample() {
    assert_violation(check_monotone(any::<bool>(), |[x]: [&bool; 1]| !x), "not monotone: [false] gives true");
    let capped = |[x]: [&Max<u8>; 1]| Max(x.0.min(100));
    assert_violation(check_transfer(any::<u8>(), |&n| Max(n), capped, |[n]| Some(*n)), "not sound: [101] gives 101");
}
