//! The constants near a value that widening rounds its range to.

use ascribe_arith::{Int, Op, Range, Thresholds};
use ascribe_framework::{Key, Lattice, Widening};
use ascribe_ir::{Func, Ir, Kind, Point, Val};
use hashbrown::HashMap;

/// The most constants that are noted for one value, and for one function.
const MOST: usize = 8;

/// The constants that each value is compared with, itself or after a cast or an addition.
pub(super) struct Comparisons {
    by_value: HashMap<Val, Vec<Int>>,
    by_function: HashMap<Func, Vec<Int>>,
    /// For each value with very many inputs, the range of those that are constants.
    hulls: HashMap<Val, Range>,
}

impl Comparisons {
    pub fn new(ir: &Ir, operations: &[(Val, ascribe_arith::Operation, Val, Val)], flows: &[(Val, Val, Point)]) -> Self {
        let mut all = Self { by_value: HashMap::new(), by_function: HashMap::new(), hulls: hulls(ir, flows) };
        for &(comparison, _, left, right) in operations.iter().filter(|row| matches!(row.1.op, Op::ICmp(_))) {
            for (subject, other) in [(left, right), (right, left)] {
                if let Some((constant, function)) =
                    ir.integer(other).zip(ir.function_of(comparison)).filter(|(constant, _)| !constant.is_zero())
                {
                    note(all.by_function.entry(function).or_default(), constant);
                    sources(ir, subject)
                        .filter(|&value| crate::flow::is_cycle_head(ir[value].kind))
                        .for_each(|value| note(all.by_value.entry(value).or_default(), constant));
                }
            }
        }
        all
    }

    /// Nearest first: what the value starts from, what it is compared with, what its function compares with.
    pub fn around(&self, ir: &Ir, value: Val) -> Thresholds {
        let width = ir[value].ty.width().expect("only integers have ranges");
        let starts = ir.operands(value).iter().filter_map(|&input| ir.integer(input)).take(MOST / 2);
        let nearby = ir.function_of(value).and_then(|function| self.by_function.get(&function));
        let constants = starts.chain(self.by_value.get(&value).into_iter().chain(nearby).flatten());
        let resized =
            |constant: &Int| if constant.width() < width { constant.sext(width) } else { constant.trunc(width) };
        let thresholds = Thresholds::around(width, constants.map(resized));
        self.hulls.get(&value).cloned().into_iter().fold(thresholds, Thresholds::with_hull)
    }
}

fn hulls(ir: &Ir, flows: &[(Val, Val, Point)]) -> HashMap<Val, Range> {
    let (mut inputs, mut hulls) = (vec![0; ir.values().len()], HashMap::new());
    flows.iter().for_each(|&(to, ..)| inputs[to.index() as usize] += 1);
    for &(to, from, _) in
        flows.iter().filter(|&&(to, ..)| inputs[to.index() as usize] > Widening::CROWD && ir[to].ty.is_int())
    {
        let hull = hulls.entry(to).or_insert_with(Range::bottom);
        ir.integer(from).into_iter().for_each(|constant| _ = hull.join(&Range::constant(constant)));
    }
    hulls
}

fn note(constants: &mut Vec<Int>, constant: &Int) {
    if constants.len() < MOST && !constants.contains(constant) {
        constants.push(constant.clone());
    }
}

/// The value, and those that it is computed from by a few steps.
fn sources(ir: &Ir, value: Val) -> impl Iterator<Item = Val> {
    let before = |&value: &Val| match ir[value].kind {
        Kind::Compute(operation) if matches!(operation.op, Op::Add | Op::Sub | Op::ZExt | Op::SExt | Op::Trunc) => {
            Some(ir.original(ir.operands(value)[0]))
        }
        _ => None,
    };
    std::iter::successors(Some(ir.original(value)), before).take(4)
}
