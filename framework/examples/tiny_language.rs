//! Conditional constant propagation for a language of numbered lines, with no LLVM in sight.

use ascribe_framework::lattice::{Flat, Map};
use ascribe_framework::{Database, Error, Lattice, Program, Settings, relations, rules};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Statement {
    Set(char, i64),
    Add(char, char),
    Read(char),
    JumpIfZero(char, u32),
}
use Statement::{Add, JumpIfZero, Read, Set};

type Variables = Map<char, Flat<i64>>;

relations! {
    line(u32, Statement);
}

rules! {
    struct Constants;

    /// The line may be reached.
    lattice reached(u32): bool;
    /// What each variable may hold before the line.
    lattice before(u32): Variables;
    /// `(from, to, test)`: a way on, perhaps only if a variable is zero, or only if it is not.
    relation way(u32, u32, Option<(char, bool)>);

    way(n, n + 1, None) <-- line(n, ?Set(..) | Add(..) | Read(_));
    way(n, n + 1, Some((x, false))) <-- line(n, ?JumpIfZero(x, _));
    way(n, to, Some((x, true))) <-- line(n, ?JumpIfZero(x, to));

    reached[0_u32] := true;
    before[0_u32] := Variables::top();
    reached[to] := true <-- way(from, to, test), reached[from], state = before[from], if may_pass(test, state);
    before[to] := execute(statement, state) <-- way(from, to, test), line(from, statement),
        reached[from], state = before[from], if may_pass(test, state);
}

fn may_pass(test: Option<(char, bool)>, state: &Variables) -> bool {
    test.is_none_or(|(x, if_zero)| Flat::Just(if_zero).leq(&state.get(&x).map(|&value| value == 0)))
}

fn execute(statement: Statement, state: &Variables) -> Variables {
    match statement {
        Set(x, value) => state.clone().with(x, Flat::Just(value)),
        Add(x, y) => state.clone().with(x, state.get(&x).zip(state.get(&y), |a, b| a.wrapping_add(*b))),
        Read(x) => state.clone().with(x, Flat::Any),
        JumpIfZero(..) => state.clone(),
    }
}

fn main() -> Result<(), Error> {
    let source =
        [Set('x', 7), Set('d', 0), JumpIfZero('d', 4), Set('d', 1), Add('x', 'd'), Read('n'), JumpIfZero('n', 2)];
    let mut database = Database::default();
    database.insert::<line>((0..).zip(source).collect());
    let solution = Program::default().with::<Constants>("constants").solve(&database, &Settings::default())?;

    let (reached, before) = (solution.cells::<reached>(), solution.cells::<before>());
    assert!(!reached[3_u32], "`d` stays zero");
    assert_eq!(*before[7_u32].get(&'x'), Flat::Just(7));
    println!("line 3 is dead, and the program ends with {:?}", before[7_u32]);
    Ok(())
}
