//! Octagons as a dense analysis, which prove `i + j == 100` where bounds on differences cannot.
//! Try `cargo run --example octagons -- opt -S examples/octagons.ll`.
//!
//! A variable is the latest signed value of an SSA name in this frame. After an `nsw` overflow it is the true sum: the
//! real value is poison then, and no claim is about that.

use ascribe::analyses::dataflow::{Dense, Forward, widening_point};
use ascribe::arith::Flags;
use ascribe::framework::lattice::Signed::Plus;
use ascribe::framework::lattice::{Octagon, Signed};
use ascribe::ir::Edge;
use ascribe::prelude::*;

type State = Octagon<Val>;

rules! {
    struct Octagons;
    given ir: Ir;
    include Forward<state>;
    channel values.by_octagon;

    /// The bounds that hold before the instruction.
    lattice state(Val): State;

    widen state[i] = thresholds.clone() <-- let thresholds = constants_and_negatives(ir), widening_point(i);
    /// The octagon leaves the sum one value.
    values.by_octagon[v] := only_value(ir[v].ty, before, [x, y].map(|x| Plus(ir.original(x)))) <--
        binary(v, operation, x, y), if operation.op == Op::Add, before = state[v];
}

fn number(ir: &Ir, value: Val) -> Option<i128> {
    ir.integer(ir.original(value))?.to_i64().map(i128::from)
}

fn constants_and_negatives(ir: &Ir) -> Vec<i128> {
    ir.values().filter_map(|value| number(ir, value)).flat_map(|number| [number, -number]).collect()
}

fn only_value(ty: Type, state: &State, sum: [Signed<Val>; 2]) -> PotentialValues {
    match (ty, state.most(&sum), state.most(&sum.map(|term| -term))) {
        _ if state.is_bottom() => PotentialValues::bottom(),
        (Type::Int(width @ ..=64), Some(high), Some(low)) if high == -low => {
            PotentialValues::of_numbers(&Options::default(), [Int::from_i64(width, high as i64)])
        }
        _ => PotentialValues::top(),
    }
}

/// `to = from + step`. A value that may be `undef` is not the same at each use, so it relates to nothing.
fn assign(ir: &Ir, state: &State, to: Val, from: Val, step: i128) -> State {
    match number(ir, from) {
        Some(number) => state.assigned(to, None, number + step..=number + step),
        None if state.variables().contains(&ir.original(from)) => {
            state.assigned(to, Some(Plus(ir.original(from))), step..=step)
        }
        None => state.forgetting(&to),
    }
}

impl Dense for state {
    fn transfer(ir: &Ir, v: Val, before: &State) -> State {
        match (ir[v].kind, ir.operands(v)) {
            (Kind::Phi(_), _) => before.clone(),
            (Kind::Compute(operation), &[x, y])
                if let (Op::Add, true, Some(step)) =
                    (operation.op, operation.flags.contains(Flags::NSW), number(ir, y)) =>
            {
                assign(ir, before, v, x, step)
            }
            _ => before.forgetting(&v),
        }
    }

    /// Phis take their values all at once, so one that reads another of its block gets none.
    fn edge(ir: &Ir, edge: Edge, before: State) -> State {
        let is_phi = |value: &Val| matches!(ir[*value].kind, Kind::Phi(_)) && ir[*value].block == ir[edge].to;
        ir[ir[edge].to].instructions().take_while(is_phi).fold(before, |state, phi| {
            let input = ir.incoming(phi).find(|&(input, way)| way == edge && !is_phi(&ir.original(input)));
            input.map_or_else(|| state.forgetting(&phi), |(input, _)| assign(ir, &state, phi, input, 0))
        })
    }
}

impl AbstractAttribute for Octagons {
    const NAME: &'static str = "octagons";
    const IS_SPLIT: bool = false;
    type Shown = state;
}

fn main() -> std::process::ExitCode {
    Ascribe::new().with::<Octagons>().main()
}
