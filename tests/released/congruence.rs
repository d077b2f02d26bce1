//! Integers modulo 3. Try `cargo run --example congruence -- opt -S examples/congruence.ll`.

use ascribe::arith::Flags;
use ascribe::prelude::*;

rules! {
    struct Congruence;
    include Propagate<residue>;
    channel values.by_residue;

    /// The signed value modulo 3.
    lattice residue(Val): Flat<i64>;

    /// It is a sum that does not wrap.
    residue[v] := a.zip(b, |a, b| (a + b) % 3) <-- binary(v, operation, x, y),
        if operation.op == Op::Add && operation.flags.contains(Flags::NSW), a = residue[x], b = residue[y];
    /// Numbers with different residues differ.
    values.by_residue[v] := equality(a, b) <-- binary(v, operation, x, y),
        if operation.op == Op::ICmp(Predicate::Eq), a = residue[x], b = residue[y];
}

fn equality(a: &Flat<i64>, b: &Flat<i64>) -> PotentialValues {
    match a.zip(b, |a, b| a == b) {
        Flat::None => PotentialValues::bottom(),
        Flat::Just(false) => PotentialValues::of_truths([false]),
        _ => PotentialValues::top(),
    }
}

impl ValueDomain for residue {
    fn of_int(int: &Int) -> Flat<i64> {
        int.to_i64().map_or(Flat::Any, |int| Flat::Just(int.rem_euclid(3)))
    }
}

impl AbstractAttribute for Congruence {
    const NAME: &'static str = "congruence";
    type Shown = residue;
}

fn main() -> std::process::ExitCode {
    Ascribe::new().with::<Congruence>().main()
}
