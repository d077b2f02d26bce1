//! Which of two values is defined later, and what a value that joins others may be.

use ascribe_framework::Key;
use ascribe_ir::{Block, Call, Func, Ir, Kind, Place, Point, Val};
use hashbrown::HashMap;

/// Orders any two values that are both defined at some place of a function: the earlier dominates the later.
///
/// Values that come into being together, as the phis of a block or the parameters do, have the same time.
pub(super) fn time(ir: &Ir, value: Val) -> (u32, u64, Option<Val>) {
    let at =
        |instruction: Val, step: u64| (ir[ir[instruction].block].order + 1, 4 * u64::from(instruction.index()) + step);
    let whole = ir.whole(value).map_or(value, |(whole, _)| whole);
    let ((block, position), tie) = match (ir[whole].kind, ir.condition(whole).map(|(_, place)| place)) {
        (Kind::Constant(_), _) => ((0, 0), None),
        (Kind::Argument(_), _) => ((0, 1), None),
        (Kind::Returned, _) => ((u32::MAX, 0), None),
        (Kind::Phi(_) | Kind::Merge(_), _) => ((ir[ir[whole].block].order + 1, 0), None),
        (Kind::Passed(call, _), _) => (at(ir[call].value, 1), Some(whole)),
        (_, Some(Place::Arm(select, _))) => (at(select, 1), Some(whole)),
        (_, Some(Place::After(instruction))) => (at(instruction, 3), Some(whole)),
        (_, Some(Place::Edge(edge))) => (at(ir[ir[edge].from].terminator(), 4), Some(whole)),
        _ => (at(whole, 2), None),
    };
    (block, position, tie)
}

/// One of the ways by which a joining value gets its value. Those with the same time share their ways.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Way {
    From(Block),
    Caller(Call),
    Callee(Func),
}

/// The rows that say where values come from.
pub(super) struct Inputs<'a> {
    ir: &'a Ir,
    arguments: HashMap<Val, Vec<(Way, Val, Point)>>,
    targets: HashMap<Call, Vec<(Func, Point)>>,
    flows: HashMap<Val, Vec<(Val, Point)>>,
}

impl<'a> Inputs<'a> {
    pub fn new(
        ir: &'a Ir,
        flows: &[(Val, Val, Point)],
        arguments: &[(Val, Val, Call, Point)],
        targets: &[(Call, Func, Point)],
    ) -> Self {
        let mut inputs = Self { ir, arguments: HashMap::new(), targets: HashMap::new(), flows: HashMap::new() };
        for &(to, from, at) in
            flows.iter().filter(|row| !matches!(ir[row.0].kind, Kind::Phi(_) | Kind::Merge(_) | Kind::Copy(_)))
        {
            inputs.flows.entry(to).or_default().push((from, at));
        }
        arguments.iter().for_each(|&(to, from, call, at)| {
            inputs.arguments.entry(to).or_default().push((Way::Caller(call), from, at))
        });
        targets.iter().for_each(|&(call, callee, at)| inputs.targets.entry(call).or_default().push((callee, at)));
        inputs
    }

    /// For a select, or a value that only renames another.
    pub fn flows(&self, value: Val) -> Option<&[(Val, Point)]> {
        self.flows.get(&value).map(Vec::as_slice)
    }

    /// The callees of a call, if all are known and have bodies to rely on.
    pub fn callees(&self, call: Call) -> Option<&[(Func, Point)]> {
        self.targets.get(&call).map(Vec::as_slice).filter(|all| all.iter().all(|&(callee, _)| self.ir[callee].exact))
    }

    /// All that a phi, a parameter, a function's result or a call's may be, by way; `None` if that is not known.
    pub fn ways(&self, value: Val) -> Option<Vec<(Way, Val, Point)>> {
        let ir = self.ir;
        let whole = ir.whole(value).map_or(value, |(whole, _)| whole);
        let mut ways: Vec<_> = match ir[whole].kind {
            Kind::Phi(_) | Kind::Merge(_) => {
                ir.incoming(whole).map(|(from, edge)| (Way::From(ir[edge].from), from, ir[edge].at)).collect()
            }
            Kind::Argument(_) => self.arguments.get(&whole)?.clone(),
            Kind::Call(call) => {
                self.callees(call)?.iter().map(|&(callee, at)| (Way::Callee(callee), ir[callee].returned, at)).collect()
            }
            Kind::Returned => {
                let ends = ir[ir.function_of(whole)?].blocks().map(|block| (block, ir[block].terminator()));
                let exits = ends.filter(|&(_, exit)| ir[exit].kind == Kind::Return);
                exits.map(|(block, exit)| (Way::From(block), ir.operands(exit)[0], ir[exit].at)).collect()
            }
            _ => return None,
        };
        if let Kind::Part(part) = ir[value].kind {
            for (_, from, _) in &mut ways {
                *from = *ir.parts(*from).get(usize::from(part.index))?;
            }
        }
        ways.sort_unstable();
        ways.dedup();
        Some(ways)
    }
}
