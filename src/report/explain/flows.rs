//! Where a value flows in, which tells one caller or predecessor from another.

use std::collections::HashMap;

use ascribe_analyses::support::{argument_flow, flow};
use ascribe_framework::AnyKey;
use ascribe_framework::explain::{CellView, Step};
use ascribe_ir::{Call, Kind, Place, Point, Val};

use super::Explainer;
use crate::Analysis;
use crate::report::key_name;

/// By `(to, from)`: each live point at which the value flows, with the call if it is an argument.
pub(super) type Flows = HashMap<(Val, Val), Vec<(Point, Option<Call>)>>;

impl Explainer<'_> {
    /// The call that passes what an instance brings, or the place at which a constant comes in. Any other source is a
    /// cell, whose name says where it is.
    pub(super) fn entrance(&self, head: CellView<'_>, step: &Step<'_>) -> Option<String> {
        let (ir, [read]) = (self.analysis.ir(), &step.reads[..]) else { return None };
        let (to, from) = (self.value_of(head)?, self.value_of(*read)?);
        let ways = self.flows.get_or_init(|| index(self.analysis)).get(&(to, from))?;
        // Only a guard that was solved with the cell is kept.
        let guard = step.guards.iter().find_map(|guard| guard.name().key.downcast::<Point>());
        let &(point, call) = ways.iter().find(|way| guard.is_none_or(|guard| guard == way.0))?;
        if let Some(call) = call {
            let name = key_name(ir, self.listing, AnyKey::new(call));
            return Some(format!("call {name}{}", self.source(ir[call].value)));
        }
        let place = ir.place(point);
        ir.constant(from).filter(|_| place != Place::Always)?;
        Some(match ir[to].kind {
            Kind::Phi(_) | Kind::Select(_) | Kind::Returned => self.listing.place(ir, place),
            _ => key_name(ir, self.listing, AnyKey::new(point)),
        })
    }
}

fn index(analysis: &Analysis) -> Flows {
    let (solution, mut flows) = (analysis.solution(), Flows::new());
    let passed = solution.rows::<argument_flow>().into_iter().flatten();
    let passed = passed.map(|&(to, from, call, at)| (to, from, at, Some(call)));
    let others = solution.rows::<flow>().into_iter().flatten().map(|&(to, from, at)| (to, from, at, None));
    for (to, from, at, call) in passed.chain(others).filter(|row| analysis.is_live(row.2)) {
        flows.entry((to, from)).or_default().push((at, call));
    }
    flows
}
