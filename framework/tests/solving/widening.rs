//! Narrowing, and classic widening.

use ascribe_framework::explain::Origin;
use ascribe_framework::lattice::update;
use ascribe_framework::{CellName, Database, Lattice, Program, Settings, Solution, Widen, Widening, rules, strategy};

/// An upper bound.
#[derive(Clone, Copy, Debug, PartialEq)]
struct AtMost(u64);

impl Lattice for AtMost {
    fn bottom() -> Self {
        Self(0)
    }

    fn top() -> Self {
        Self(u64::MAX)
    }

    fn join(&mut self, other: &Self) -> bool {
        update(self, Self(self.0.max(other.0)))
    }

    fn meet(&mut self, other: &Self) -> bool {
        update(self, Self(self.0.min(other.0)))
    }
}

impl Widen for AtMost {
    type Thresholds = ();

    fn round_up(&mut self, (): &()) {
        self.0 = if self.0 > 1 { u64::MAX } else { self.0 };
    }
}

rules! {
    /// `for (i = 1; i < 63; i++)`, then `for (j = i; ; ) j = j`.
    struct Loops;
    lattice bound(char): AtMost;
    lattice overflows(()): bool;

    bound['i'] := AtMost(1);
    bound['i'] = AtMost(i.0.min(62) + 1) <-- i = bound['i'];
    bound['j'] := i <-- i = bound['i'];
    bound['j'] = j <-- j = bound['j'];
    bound['j'] = AtMost::top() <-- overflows[()];
    overflows[()] := i.0 > 1000 <-- i = bound['i'];
    overflows[()] = j.0 > 1000 <-- j = bound['j'], if false;
    widen bound[..] = ();
}

fn solve(choose: impl FnOnce(&mut Settings)) -> Solution {
    let mut settings = Settings::default();
    (settings.check, settings.explain) = (true, true);
    choose(&mut settings);
    Program::default().with::<Loops>("loops").solve(&Database::default(), &settings).unwrap()
}

fn bounds(solution: &Solution) -> [u64; 2] {
    ['i', 'j'].map(|name| solution.cells::<bound>().get(&name).0)
}

#[test]
fn narrowing_brings_bounds_back_under_every_strategy() {
    for strategy in strategy::built_in() {
        for (rounds, expected) in [(0, [u64::MAX; 2]), (1, [63, u64::MAX])] {
            let solution = solve(|settings| (settings.strategy, settings.narrowing) = (strategy.clone(), rounds));
            assert_eq!(bounds(&solution), expected, "{}", strategy.name());
            assert_eq!(solution.cells::<overflows>()[()], rounds == 0);
        }
    }
}

#[test]
fn a_long_enough_delay_is_exact() {
    for strategy in strategy::built_in() {
        for (delay, expected) in [(3, u64::MAX), (200, 63)] {
            let solution = solve(|settings| {
                (settings.strategy, settings.widening) = (strategy.clone(), Widening::Classic { delay })
            });
            assert_eq!(bounds(&solution)[0], expected, "{}", strategy.name());
        }
    }
}

#[test]
fn an_explanation_says_what_was_widened() {
    let solution = solve(|_| {});
    let cell = CellName::of::<bound>(solution.cells::<bound>().handle(&'i'));
    let Origin::Join(steps) = solution.cell(cell).unwrap().origin() else { panic!("not a join") };
    let exact: Vec<_> = steps.iter().filter_map(|step| step.before_widening.as_deref()).collect();
    assert_eq!(exact, ["AtMost(63)"]);
}
