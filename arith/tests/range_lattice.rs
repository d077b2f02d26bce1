//! Ranges as a lattice, their widening, and questions about their members.

mod common;

use ascribe_arith::{Flags, Int, Op, Predicate, Range, Thresholds};
use ascribe_framework::{Lattice, Widen};
use common::*;
use fastrand::Rng;

fn rounded(range: &Range, thresholds: &Thresholds) -> Range {
    let mut range = range.clone();
    range.round_up(thresholds);
    range
}

#[test]
fn lattice_laws() {
    let rng = &mut Rng::with_seed(6);
    for width in WIDTHS {
        for _ in 0..rounds(500) {
            let [a, b, c] = [(); 3].map(|()| sample_range(rng, width));
            let (mut join, mut meet) = (a.clone(), a.clone());
            assert_eq!(join.join(&b), join != a);
            assert_eq!(meet.meet(&b), meet != a);
            assert_eq!((a.leq(&b), a.leq(&b)), (join == b, meet == a));
            assert_eq!(join, b.clone().joined(&a));
            assert_eq!(meet, b.clone().met(&a));
            assert_eq!(join.clone().joined(&c), b.clone().joined(&c).joined(&a));
            assert_eq!(meet.clone().met(&c), b.clone().met(&c).met(&a));
            assert_eq!(join.leq(&c), a.leq(&c) && b.leq(&c));
            assert_eq!(c.leq(&meet), c.leq(&a) && c.leq(&b));
        }
    }
}

#[test]
fn meet_is_the_intersection() {
    let ranges = all_ranges(3);
    for a in &ranges {
        for b in &ranges {
            let shared: Vec<_> = all_ints(3).filter(|value| a.contains(value) && b.contains(value)).collect();
            assert_eq!(a.clone().met(b), Range::hull(&shared), "{a:?} {b:?}");
        }
    }
}

#[test]
fn top_has_no_width() {
    assert!(Range::hull(&[Int::from_bool(false), Int::from_bool(true)]).is_top());
    assert!(Range::hull(&[Int::zero(8), Int::zero(65)]).is_top());
    assert!(Range::constant(&Int::zero(8)).met(&Range::constant(&Int::zero(9))).is_bottom());
    assert_eq!(Range::top().signed_bounds(70), Some((Int::signed_min(70), Int::signed_max(70))));
}

#[test]
fn queries_exhaustively() {
    for width in 1..=4 {
        for range in all_ranges(width) {
            let members: Vec<_> = all_ints(width).filter(|value| range.contains(value)).collect();
            assert_eq!(range.as_constant(), members.first().filter(|_| members.len() == 1).cloned());
            assert_eq!(range.unsigned_bounds(width), members.first().cloned().zip(members.last().cloned()));
            assert_eq!(range.enumerate(members.len()), (!range.is_top()).then(|| members.clone()));
            assert!(members.is_empty() || range.enumerate(members.len() - 1).is_none());
            let (zeros, ones) = range.known_bits(width);
            for bit in 0..width.into() {
                assert_eq!(zeros.bit(bit), members.iter().all(|member| !member.bit(bit)));
                assert_eq!(ones.bit(bit), members.iter().all(|member| member.bit(bit)));
            }
            check_wrapped(&range, &members);
        }
        for ends in combinations(&vec![all_ints(width).collect(); 2]) {
            let inside: Vec<_> = all_ints(width).filter(|value| is_between(value, &ends[0], &ends[1])).collect();
            assert_eq!(Range::wrapped(&ends[0], &ends[1]), Range::hull(&inside));
        }
    }
}

fn is_between(value: &Int, start: &Int, end: &Int) -> bool {
    value.wrapping_sub(start) < end.wrapping_sub(start)
}

fn check_wrapped(range: &Range, members: &[Int]) {
    if let Some((start, end)) = range.to_wrapped() {
        assert!(members.iter().all(|member| is_between(member, &start, &end)), "{range:?}");
        assert!(range.contains(&start) && range.contains(&end.wrapping_sub(&Int::new(end.width(), 1))), "{range:?}");
    }
}

#[test]
fn queries_on_samples() {
    let rng = &mut Rng::with_seed(7);
    for width in WIDTHS {
        for _ in 0..rounds(300) {
            let (range, members) = sample_inhabited(rng, width);
            check_wrapped(&range, &members);
            match range.enumerate(12) {
                Some(all) => {
                    assert!(all.len() <= 12 && members.iter().all(|member| all.contains(member)), "{range:?}");
                    assert_eq!(Range::hull(&all), range);
                    assert_eq!(range.enumerate(all.len() - 1), None);
                }
                None => assert_eq!(sample_above(rng, &range, width).enumerate(12), None),
            }
        }
    }
}

#[test]
fn widening_laws() {
    let rng = &mut Rng::with_seed(8);
    for width in [1, 2].into_iter().chain(WIDTHS) {
        for _ in 0..rounds(400) {
            let plain = Thresholds::around(width, sample_ints(rng, width));
            let thresholds = if rng.u8(..3) == 0 { plain.with_hull(sample_range(rng, width)) } else { plain };
            let range = sample_range(rng, width);
            let once = rounded(&range, &thresholds);
            assert!(range.leq(&once), "{range:?} {thresholds:?}");
            assert_eq!(rounded(&once, &thresholds), once, "{range:?} {thresholds:?}");
            assert!(once.leq(&rounded(&sample_above(rng, &range, width), &thresholds)), "{range:?} {thresholds:?}");
        }
    }
}

/// Solves `for (i = start; i < bound; i = i op step)`, giving the range at the loop's head and the steps taken.
fn solve_loop(width: u16, start: i64, bound: Option<i64>, op: Op, flags: Flags, step: i64) -> (String, usize) {
    let int = |value| Int::from_i64(width, value);
    let thresholds = Thresholds::around(width, bound.map(int));
    let mut head = rounded(&Range::constant(&int(start)), &thresholds);
    for steps in 1.. {
        let body =
            bound.map_or(head.clone(), |bound| head.assume(Predicate::Slt, &Range::constant(&int(bound)), width));
        if !head.join(&apply(&operation(op, flags, width, width), &[body, Range::constant(&int(step))])) {
            return (format!("{head:?}"), steps);
        }
        head.round_up(&thresholds);
    }
    unreachable!()
}

#[test]
fn loops_settle_quickly() {
    let none = Flags::empty();
    for width in [32, 64, 128] {
        assert_eq!(solve_loop(width, 0, Some(1000), Op::Add, none, 1), ("[0, 1000]".into(), 3));
        assert_eq!(solve_loop(width, 0, Some(1000), Op::Add, none, 4), ("[0, 1000] bits *00".into(), 3));
        assert_eq!(solve_loop(width, 0, None, Op::Add, none, 1), ("any".into(), 3));
        assert_eq!(solve_loop(width, 0, None, Op::Add, none, 4), ("bits *00".into(), 3));
        assert_eq!(solve_loop(width, 77, None, Op::Add, none, 0), ("77".into(), 1));
    }
    assert_eq!(solve_loop(32, 0, None, Op::Add, Flags::NSW, 1), ("[0, 2147483647]".into(), 2));
    assert!(solve_loop(64, i64::MIN, None, Op::LShr, none, 1).1 <= 16);
}

#[test]
fn thresholds_are_capped() {
    let around = |count| Thresholds::around(32, (0..count).flat_map(|n| [Int::new(32, n * 10), Int::new(32, n * 10)]));
    assert_eq!(around(16), around(100));
    assert_ne!(around(15), around(16));
}
