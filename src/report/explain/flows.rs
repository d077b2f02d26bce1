//! Where a value flows in, which tells one caller or predecessor from another.

use std::collections::HashMap;

use ascribe_analyses::support::{argument_flow, flow};
use ascribe_framework::explain::{CellView, Step};
use ascribe_framework::{AnyKey, Solution};
use ascribe_ir::{Call, Kind, Place, Point, Val};

use super::Explainer;

/// By `(to, from)`, with a point or without: the first live point at which the value flows, and the call if it is an
/// argument.
pub(super) type Flows = HashMap<(Val, Val, Option<Point>), (Point, Option<Call>)>;

impl Explainer<'_> {
    /// The call that passes what an instance brings, or the place at which a constant comes in. Any other source is a
    /// cell, whose name says where it is. Gives it in words and as a key.
    pub(super) fn entrance(&self, head: CellView<'_>, step: &Step<'_>) -> Option<(String, AnyKey)> {
        let (ir, [read]) = (self.ir_of(head), &step.reads[..]) else { return None };
        let (to, from) = (self.value_of(head)?, self.value_of(*read)?);
        // Only a guard that was solved with the cell is kept.
        let guard = step.guards.iter().find_map(|guard| guard.name().key.downcast::<Point>());
        let flows = match self.split_of(head) {
            Some(split) => self.flows[1].get_or_init(|| index(split.solution(), |point| split.is_live(point))),
            None => self.flows[0].get_or_init(|| index(head.solution(), |point| self.analysis.is_live(point))),
        };
        let &(point, call) = flows.get(&(to, from, guard))?;
        if let Some(call) = call {
            let origin = self.speller.origin(AnyKey::new(call)).0;
            return Some((format!("call {}{}", self.speller.name(origin), self.source(ir[call].value)), origin));
        }
        let point = ir.origin_of_point(point);
        let place = self.analysis.ir().place(point);
        ir.constant(from).filter(|_| place != Place::Always)?;
        let name = match ir[to].kind {
            Kind::Phi(_) | Kind::Select(_) | Kind::Returned => self.listing.place(self.analysis.ir(), place),
            _ => self.speller.name(AnyKey::new(point)),
        };
        Some((name, AnyKey::new(point)))
    }
}

fn index(solution: &Solution, is_live: impl Fn(Point) -> bool) -> Flows {
    let mut flows = Flows::new();
    let passed = solution.rows::<argument_flow>().into_iter().flatten();
    let passed = passed.map(|&(to, from, call, at)| (to, from, at, Some(call)));
    let others = solution.rows::<flow>().into_iter().flatten().map(|&(to, from, at)| (to, from, at, None));
    for (to, from, at, call) in passed.chain(others).filter(|row| is_live(row.2)) {
        for guard in [None, Some(at)] {
            flows.entry((to, from, guard)).or_insert((at, call));
        }
    }
    flows
}
