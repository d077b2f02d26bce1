//! Linear constant propagation, the classic IDE problem: each caller of a function gets a result of its own.
//! Try `cargo run --example linear_constants -- show --only linear-constants examples/linear_constants.ll`.

use ascribe::analyses::dataflow::{EdgeFunction, Ide, Line, Program, Step, TabulatedValues};
use ascribe::prelude::*;

rules! {
    struct LinearConstants;
    include TabulatedValues<constants>;

    /// Each integer before the instruction, modulo its width.
    lattice constants(Val): Map<Val, Flat<u64>>;
}

/// `(to, from, how)`. Without a source, the result does not depend on any value.
type Assignment = (Val, Option<Val>, Flat<Line>);

fn assignments(program: &Program<'_>, step: Step) -> Vec<Assignment> {
    let (ir, unknown) = (program.ir, |to| (to, None, Flat::top()));
    let number = |value: Val| ir.integer(value).and_then(Int::to_u64);
    let scaled = |to, from, factor, term| match (ir.constant(from), Flat::Just(Line { factor, term })) {
        (None, how) => (to, Some(from), how),
        (_, how) => {
            number(from).map_or(unknown(to), |term| (to, None, Flat::Just(Line { factor: 0, term }).then(&how)))
        }
    };
    match step {
        Step::Start(f) => ir[f].parameters().map(unknown).collect(),
        Step::Instruction(i) if !matches!(ir[i].kind, Kind::Phi(_) | Kind::Return) => {
            vec![match (ir[i].kind, &program.operands(i)[..]) {
                (Kind::Compute(by), &[x, y]) if let (Op::Add, Some(term)) = (by.op, number(y)) => scaled(i, x, 1, term),
                (Kind::Compute(by), &[x, y]) if let (Op::Mul, Some(factor)) = (by.op, number(y)) => {
                    scaled(i, x, factor, 0)
                }
                _ => unknown(i),
            }]
        }
        _ => program.copies(step).into_iter().map(|(to, from)| scaled(to, from, 1, 0)).collect(),
    }
}

impl Ide for constants {
    type Fact = Val;
    type Change = Flat<Line>;

    fn flow(program: &Program<'_>, step: Step, fact: Option<&Val>) -> Vec<(Val, Flat<Line>)> {
        let applies =
            |(to, from, _): &Assignment| from.as_ref() == fact && matches!(program.ir[*to].ty, Type::Int(..=64));
        let assigned = assignments(program, step).into_iter().filter(applies).map(|(to, _, how)| (to, how));
        assigned.chain(fact.filter(|&&v| program.keeps(step, v)).map(|&v| (v, Flat::identity()))).collect()
    }
}

impl AbstractAttribute for LinearConstants {
    const NAME: &'static str = "linear-constants";
    type Shown = constants;
}

fn main() -> std::process::ExitCode {
    Ascribe::new().with::<LinearConstants>().main()
}
