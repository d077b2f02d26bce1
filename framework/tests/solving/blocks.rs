//! Which blocks of rules run when some are skipped.

use ascribe_framework::lattice::Max;
use ascribe_framework::{Database, Program, rules};

use crate::checked;

rules! {
    struct Shared;
    lattice base(u32): Max<u8>;
    base[0_u32] := Max(1);
}

rules! {
    struct First;
    include Shared;
    lattice first(u32): Max<u8>;
    known first[0_u32] = Max(9);
    first[0_u32] := x <-- x = base[0_u32];
}

rules! {
    struct Second;
    include Shared;
    lattice second(u32): Max<u8>;
    second[0_u32] := x <-- x = base[0_u32];
}

rules! {
    struct Reader;
    lattice of_base(u32): Max<u8>;
    lattice of_first(u32): Max<u8>;
    of_base[0_u32] := x <-- x = base[0_u32];
    of_first[0_u32] := x <-- x = first[0_u32];
}

/// The cells of `second`, `of_base` and `of_first`.
fn solve(skipped: &[&str]) -> [u8; 3] {
    let mut program = Program::default().with::<First>("first").with::<Second>("second").with::<Reader>("reader");
    skipped.iter().for_each(|name| program.skip(name));
    let solution = program.solve(&Database::default(), &checked()).unwrap();
    [solution.cells::<second>()[0_u32].0, solution.cells::<of_base>()[0_u32].0, solution.cells::<of_first>()[0_u32].0]
}

#[test]
fn a_skipped_block_leaves_its_known_bounds() {
    assert_eq!(solve(&[]), [1, 1, 1]);
    assert_eq!(solve(&["first"])[2], 9);
    assert_eq!(solve(&["second"]), [u8::MAX, 1, 1]);
}

#[test]
fn what_a_skipped_block_includes_still_serves_the_others() {
    assert_eq!(solve(&["first", "reader"])[0], 1);
    assert_eq!(solve(&["first", "second"])[1], 1);
}
