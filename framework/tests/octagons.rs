//! Octagons against the laws, and against brute force on a small box.

use ascribe_framework::lattice::Signed::{Minus, Plus};
use ascribe_framework::lattice::{Octagon, Signed};
use ascribe_framework::{Lattice, Widen, laws};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

const SIDE: i128 = 3;
type Point = [i128; 3];
type Bound = (Vec<Signed<usize>>, i128);

fn terms() -> impl Iterator<Item = Signed<usize>> + Clone {
    (0..3).flat_map(|variable| [Plus(variable), Minus(variable)])
}

fn sums() -> Vec<Vec<Signed<usize>>> {
    terms()
        .map(|term| vec![term])
        .chain(terms().flat_map(|first| terms().map(move |second| vec![first, second])))
        .collect()
}

fn value(point: Point, terms: &[Signed<usize>]) -> i128 {
    let one = |&term: &Signed<usize>| match term {
        Plus(variable) => point[variable],
        Minus(variable) => -point[variable],
    };
    terms.iter().map(one).sum()
}

fn bounds() -> impl Strategy<Value = Vec<Bound>> {
    prop::collection::vec((prop::sample::select(sums()), -3..5_i128), 0..5)
}

fn octagon(bounds: &[Bound]) -> Octagon<usize> {
    bounds.iter().fold(Octagon::top(), |all, (terms, bound)| all.assuming(terms, *bound))
}

/// The octagon within the box, and its points.
fn boxed(bounds: &[Bound]) -> (Octagon<usize>, Vec<Point>) {
    let side = || -SIDE..=SIDE;
    let all = side().flat_map(|x| side().flat_map(move |y| side().map(move |z| [x, y, z])));
    let points = all.filter(|&point| bounds.iter().all(|(terms, bound)| value(point, terms) <= *bound));
    (terms().fold(octagon(bounds), |all, term| all.assuming(&[term], SIDE)), points.collect())
}

fn assert_is_hull(octagon: &Octagon<usize>, points: &[Point]) {
    assert_eq!(octagon.is_bottom(), points.is_empty(), "{octagon:?}");
    for terms in sums() {
        assert_eq!(
            octagon.most(&terms),
            points.iter().map(|&point| value(point, &terms)).max(),
            "{terms:?} in {octagon:?}"
        );
    }
}

fn for_all<S: Strategy>(values: S, test: impl Fn(S::Value)) {
    let passes = |value| {
        test(value);
        Ok(())
    };
    TestRunner::deterministic().run(&values, passes).unwrap();
}

#[test]
fn the_laws_hold() {
    let values = || bounds().prop_map(|bounds| octagon(&bounds));
    laws::check_lattice(values()).unwrap();
    laws::check_monotone(values(), |[x]| x.assigned(0, Some(Minus(0)), 1..=2).forgetting(&1)).unwrap();
}

#[test]
fn closure_join_and_meet_give_the_least_octagon() {
    for_all((bounds(), bounds()), |(one, other)| {
        let ((ours, our_points), (theirs, their_points)) = (boxed(&one), boxed(&other));
        assert_is_hull(&ours, &our_points);
        assert_is_hull(&ours.clone().joined(&theirs), &[our_points, their_points].concat());
        assert_is_hull(&ours.met(&theirs), &boxed(&[one, other].concat()).1);
    });
}

#[test]
fn assignment_gives_the_least_octagon() {
    let sources = prop::option::of(prop::sample::select(terms().collect::<Vec<_>>()));
    for_all((bounds(), sources, -2..2_i128, 0..3_i128), |(bounds, from, low, more)| {
        let (before, points) = boxed(&bounds);
        let images =
            |point: Point| (low..=low + more).map(move |c| [value(point, from.as_slice()) + c, point[1], point[2]]);
        assert_is_hull(
            &before.assigned(0, from, low..=low + more),
            &points.into_iter().flat_map(images).collect::<Vec<_>>(),
        );
    });
}

#[test]
fn forgetting_frees_one_variable_and_keeps_what_it_implied() {
    let chain = octagon(&[(vec![Plus(0), Minus(1)], 1), (vec![Plus(1), Minus(2)], 2)]).forgetting(&1);
    assert_eq!(chain.variables(), [0, 2]);
    assert_eq!(chain.most(&[Plus(0), Minus(2)]), Some(3));
}

#[test]
fn widening_loses_no_point() {
    for_all((bounds(), bounds()), |(one, other)| {
        let before = octagon(&one);
        let after = before.clone().joined(&octagon(&other));
        let (mut rounded, mut extrapolated) = (after.clone(), after.clone());
        rounded.round_up(&vec![0, 2]);
        extrapolated.extrapolate(&before, &vec![0, 2]);
        assert!(after.leq(&rounded) && after.leq(&extrapolated));
    });
}

#[test]
fn only_classic_widening_keeps_a_constant_difference() {
    let at = |x| Octagon::top().assigned(0, None, x..=x).assigned(1, Some(Plus(0)), 37..=37);
    let (mut rounded, mut extrapolated) = (at(0).joined(&at(1)), at(0).joined(&at(1)));
    rounded.round_up(&vec![0]);
    extrapolated.extrapolate(&at(0), &vec![0]);
    assert_eq!([&rounded, &extrapolated].map(|wide| wide.most(&[Plus(1), Minus(0)])), [None, Some(37)]);
    assert_eq!(extrapolated.most(&[Plus(0)]), None);
}
