//! Property tests for lattices and transfer functions.
//!
//! Each check draws values from a [`proptest`] strategy with a fixed seed, adds bottom and top, and returns a shrunk
//! counterexample if a law fails.
//!
//! ```
//! use ascribe_framework::lattice::Flat;
//! use ascribe_framework::laws::{self, proptest::prelude::*};
//!
//! laws::check_lattice((0..4_u8).prop_map(Flat::Just))?;
//!
//! let parity = |n: &u8| Flat::Just(n % 2);
//! let add = |[a, b]: [&Flat<u8>; 2]| a.zip(b, |a, b| (a + b) % 2);
//! laws::check_transfer(any::<u8>(), parity, add, |[a, b]| Some(a.wrapping_add(*b)))?;
//!
//! let wrong = laws::check_transfer(any::<u8>(), parity, add, |[a, b]| Some(a.wrapping_mul(*b)));
//! assert!(wrong.unwrap_err().to_string().contains("not sound"));
//! # Ok::<(), laws::Violation>(())
//! ```

use std::array;
use std::fmt::{self, Debug};

pub use proptest;
use proptest::collection::vec;
use proptest::prelude::{BoxedStrategy, Just, Strategy, TestCaseError, prop_oneof};
use proptest::test_runner::{Config, RngAlgorithm, TestError, TestRng, TestRunner};

use crate::{Lattice, Widen};

const CASES: u32 = 1024;

/// A law that fails, and the smallest case found.
#[derive(Clone, thiserror::Error)]
#[error("{0}")]
pub struct Violation(String);

impl Debug for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

fn run<S: Strategy>(cases: S, test: impl Fn(S::Value) -> Result<(), String>) -> Result<(), Violation> {
    let config = Config { cases: CASES, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    runner.run(&cases, |case| test(case).map_err(TestCaseError::fail)).map_err(|error| match error {
        TestError::Fail(reason, _) | TestError::Abort(reason) => Violation(reason.to_string()),
    })
}

/// The given values, joins of a few, and the two ends.
fn elements<L: Lattice>(values: impl Strategy<Value = L> + 'static) -> BoxedStrategy<L> {
    let joins = vec(values, 1..4).prop_map(|values| values.into_iter().reduce(|a, b| a.joined(&b)).expect("not empty"));
    prop_oneof![1 => Just(L::bottom()), 1 => Just(L::top()), 10 => joins].boxed()
}

fn first_broken<const N: usize>(laws: [(&str, bool); N], case: fmt::Arguments<'_>) -> Result<(), String> {
    laws.iter().find(|(_, holds)| !holds).map_or(Ok(()), |(law, _)| Err(format!("{law}, but not for {case}")))
}

/// Checks the laws of join, meet and order, and the changed flags.
pub fn check_lattice<L: Lattice>(values: impl Strategy<Value = L> + 'static) -> Result<(), Violation> {
    let element = elements(values);
    run([element.clone(), element.clone(), element], |[a, b, c]| {
        let (join, meet) = (|x: &L, y: &L| x.clone().joined(y), |x: &L, y: &L| x.clone().met(y));
        let laws = [
            ("join must return whether it changed `a`", a.clone().join(&b) == (join(&a, &b) != a)),
            ("meet must return whether it changed `a`", a.clone().meet(&b) == (meet(&a, &b) != a)),
            ("join must be idempotent", join(&a, &a) == a),
            ("join must be commutative", join(&a, &b) == join(&b, &a)),
            ("join must be associative", join(&join(&a, &b), &c) == join(&a, &join(&b, &c))),
            ("bottom must be neutral in a join", join(&a, &L::bottom()) == a),
            ("top must absorb in a join", join(&a, &L::top()) == L::top()),
            ("`leq` must agree with join", a.leq(&b) == (join(&a, &b) == b)),
            (
                "`is_bottom` and `is_top` must agree with `==`",
                (a.is_bottom(), a.is_top()) == (a == L::bottom(), a == L::top()),
            ),
            ("a meet must be below both", meet(&a, &b).leq(&a) && meet(&a, &b).leq(&b)),
            ("meet must be commutative", meet(&a, &b) == meet(&b, &a)),
            ("meet must be monotone", meet(&a, &c).leq(&meet(&join(&a, &b), &c))),
            ("a meet with top must keep some value", a.is_bottom() || !meet(&a, &L::top()).is_bottom()),
        ];
        first_broken(laws, format_args!("a = {a:?}, b = {b:?}, c = {c:?}"))
    })
}

/// Checks a lattice as [`check_lattice`] does, and its widening with the given thresholds.
pub fn check_widening<L: Widen>(
    values: impl Strategy<Value = L> + 'static,
    thresholds: &L::Thresholds,
) -> Result<(), Violation> {
    let values = values.boxed();
    check_lattice(values.clone())?;
    let element = elements(values);
    run([element.clone(), element], |[a, b]| {
        let round = |value: &L| {
            let mut rounded = value.clone();
            rounded.round_up(thresholds);
            rounded
        };
        let laws = [
            ("rounding up must not lower", a.leq(&round(&a))),
            ("rounding up twice must change nothing more", round(&round(&a)) == round(&a)),
            ("rounding up must be monotone", round(&a).leq(&round(&a.clone().joined(&b)))),
        ];
        first_broken(laws, format_args!("a = {a:?}, b = {b:?}"))
    })
}

/// Checks that larger arguments never give a smaller result.
pub fn check_monotone<L: Lattice, R: Lattice, const N: usize>(
    values: impl Strategy<Value = L> + 'static,
    function: impl Fn([&L; N]) -> R,
) -> Result<(), Violation> {
    let element = elements(values);
    let arguments = || array::from_fn::<_, N, _>(|_| element.clone());
    run((arguments(), arguments()), |(small, more)| {
        let large: [L; N] = array::from_fn(|position| small[position].clone().joined(&more[position]));
        let (low, high) = (function(small.each_ref()), function(large.each_ref()));
        let complaint = || format!("not monotone: {small:?} gives {low:?}, but the larger {large:?} gives {high:?}");
        low.leq(&high).then_some(()).ok_or_else(complaint)
    })
}

/// Checks that `transfer` is monotone, and that it describes every result of `concrete`, which returns `None` where
/// there is no result. `describe` gives the least element that holds one concrete value.
pub fn check_transfer<C: Debug + 'static, L: Lattice, const N: usize>(
    values: impl Strategy<Value = C> + 'static,
    describe: impl Fn(&C) -> L + Clone + 'static,
    transfer: impl Fn([&L; N]) -> L,
    concrete: impl Fn([&C; N]) -> Option<C>,
) -> Result<(), Violation> {
    let (values, lift) = (values.boxed(), describe.clone());
    run(array::from_fn::<_, N, _>(|_| values.clone()), |arguments| {
        let Some(result) = concrete(arguments.each_ref()) else { return Ok(()) };
        let described = arguments.each_ref().map(&describe);
        let claimed = transfer(described.each_ref());
        let complaint = || format!("not sound: {arguments:?} gives {result:?}, but {described:?} gives {claimed:?}");
        describe(&result).leq(&claimed).then_some(()).ok_or_else(complaint)
    })?;
    // Sound on single values and monotone is sound on all.
    check_monotone(values.prop_map(move |value| lift(&value)), transfer)
}
