//! `liveness`: which functions, blocks and edges may be reached.

use ascribe_arith::Int;
use ascribe_framework::{CellName, rules};
use ascribe_ir::facts::*;
use ascribe_ir::{Edit, Ir, Kind, Point, Position, Probe, Term, Val};

use crate::attribute::Grounds;
use crate::effects::noreturn::may_return;
use crate::effects::nounwind::may_unwind;
use crate::execution::{Needs, needed};
use crate::flow::{closed, indirect_target, target};
use crate::values::noundef::{Undefined, undefined};
use crate::values::potential::values;
use crate::{AbstractAttribute, Checks, Edits, Facts, Located, Options};

rules! {
    /// Removes dead code and unused instructions, and folds the branches and switches that are decided.
    pub struct Liveness;
    given ir: Ir;
    given options: Options;
    include Needs;

    /// The point may be reached.
    pub lattice live(Point): bool;
    cover live[p] <-- point(p);

    /// No calling context reaches it.
    known live[p] = false <-- for p in options.earlier.dead_points();

    /// It may be called from outside.
    live[ir[f].entry] <-- function(f), !closed(f);
    /// A live call goes there.
    live[ir[callee].entry] <-- target(_, callee, at), live[at];
    /// Control goes on.
    live[to] <-- leads_to(from, to), live[from];

    /// The condition may have this value. A branch on `undef` is undefined, but a select takes either arm.
    live[to] <-- taken_if(to, at, x, case, is_select), live[at], set = values[x],
        if set.may_be_int(&case) || is_select && set.may_be_undef();
    /// The value may match no case.
    live[to] <-- taken_otherwise(to, at, x, switch), live[at], set = values[x],
        if set.ints().is_none_or(|mut ints| ints.any(|int| ir[ir.taken(switch, int)].at == to));
    /// The select's condition may be undef.
    live[undecided] <-- refining_select(undecided, if_true, if_false, x), live[if_true], live[if_false],
        flaws = undefined[x], if flaws.contains(Undefined::UNDEF);

    /// The pointer may be this function.
    live[to] := true <-- indirect_target(c, callee, to), let at = ir[ir[c].value].at, if to != at, live[at],
        set = values[ir.called(c)], if set.may_be_address(ir[ir[callee].symbol].address);
    /// The call may return.
    live[after] <-- call(c, _, at), let after = ir[c].after, if after != at, live[at], may_return[c];
    /// The call may unwind.
    live[ir[edge].at] <-- call(c, _, at), if let Some(edge) = ir[c].unwind, live[at], may_unwind[c];
}

/// The condition on the operand of a branch or a switch.
fn takes_a_live_edge(facts: &Facts, terminator: Val) -> Term {
    let (ir, truths) = (facts.ir(), [false, true].map(Int::from_bool));
    let is_live = |case: &&Int| facts.is_live(ir[ir.taken(terminator, case)].at);
    let cases: Vec<_> = match ir[terminator].kind {
        Kind::Branch => truths.iter().collect(),
        _ => ir.cases(terminator).iter().map(|(case, _)| case).collect(),
    };
    let is_one_of = |cases: Vec<&Int>| Term::any(cases.into_iter().map(|case| Term::value().equals(case.clone())));
    let (live, dead) = cases.into_iter().partition(is_live);
    let default = ir[ir[terminator].block].edges().next().is_some_and(|edge| facts.is_live(ir[edge].at));
    if default { is_one_of(dead).equals(0) } else { is_one_of(live) }
}

impl AbstractAttribute for Liveness {
    const NAME: &'static str = "liveness";
    const SUMMARY: &'static str = "functions, blocks and edges that are never reached, and results that are never used";
    type Shown = live;

    fn manifest(facts: &Facts, edits: &mut Edits<'_>) {
        let ir = facts.ir();
        for function in ir.functions().filter(|&function| !facts.is_live(ir[function].entry)) {
            edits.push(Edit::RemoveFunction(function));
        }
        for function in facts.functions().filter(|&function| ir[function].blocks().any(|block| !ir[block].reachable)) {
            edits.push(Edit::RemoveUnreachableBlocks(function));
        }
        let needed = facts.cells::<needed>();
        for value in facts.instructions() {
            let block = &ir[ir[value].block];
            if value == block.terminator() {
                block
                    .edges()
                    .filter(|&edge| !facts.is_live(ir[edge].at))
                    .for_each(|edge| edits.push(Edit::RemoveEdge(edge)));
            } else if let Kind::Call(call) = ir[value].kind
                && !facts.is_live(ir[call].after)
            {
                block.instructions().find(|&next| next > value).into_iter().for_each(|next| edits.cut(next));
            } else if !needed[value] {
                edits.push(Edit::EraseIfUnused(value));
            }
        }
    }

    fn checks(facts: &Facts, checks: &mut Checks<'_>) {
        let ir = facts.ir();
        let bodies = ir.functions().filter(|&function| ir[function].editable);
        for block in bodies.flat_map(|function| ir[function].blocks()).filter(|&block| ir[block].reachable) {
            let (position, terminator) = (Position::Block(block), ir[block].terminator());
            match ir[block].instructions().find(|&value| !facts.executes(value)) {
                Some(first) if !facts.is_live(ir[block].entry) => checks.never(position, "never entered", [first]),
                Some(next) => checks.never(position, "never left, as a call in it does not return", [next]),
                None if ir[block].edges().all(|edge| facts.is_live(ir[edge].at)) => {}
                // The ends of an invoke's dead edges are blocks that are never entered, or that others enter too.
                None if matches!(ir[terminator].kind, Kind::Call(_)) => {}
                None => {
                    let (value, condition) = (ir.operands(terminator)[0], takes_a_live_edge(facts, terminator));
                    let probe = Probe::Holds { before: terminator, value, condition };
                    checks.add(position, "some successors are never taken", vec![probe]);
                }
            }
        }
    }

    fn describe(facts: &Facts, position: Position) -> Option<String> {
        let ir = facts.ir();
        if let Position::Floating(value) = position
            && value == ir[ir[value].block].terminator()
            && facts.executes(value)
        {
            let dead = ir[ir[value].block].edges().enumerate().filter(|&(_, edge)| !facts.is_live(ir[edge].at));
            let numbers: Vec<_> = dead.map(|(index, _)| (index + 1).to_string()).collect();
            return (!numbers.is_empty()).then(|| format!("successor {} never taken", numbers.join(", ")));
        }
        let is_dead = match position {
            Position::Block(block) if !ir[block].reachable => true,
            Position::Floating(value) if ir[value].kind == Kind::Unreached => true,
            _ => !facts.is_live(Point::at(ir, position)?),
        };
        is_dead.then(|| "dead".to_owned())
    }

    fn grounds(facts: &Facts, position: Position) -> Option<Grounds> {
        let ir = facts.ir();
        let (block, instruction) = match position {
            Position::Block(block) => (&ir[block], None),
            Position::Floating(_) | Position::CallSiteReturned(_) => {
                let value = ir.value_at(position)?;
                (&ir[ir[value].block], Some(value))
            }
            _ => return None,
        };
        if !block.reachable {
            return Some(("no path leads here from the function's entry", Vec::new()));
        }
        instruction.filter(|&value| value == block.terminator() && facts.executes(value))?;
        let dead = block.edges().map(|edge| ir[edge].at).filter(|&at| !facts.is_live(at));
        let cells: Vec<_> = dead.map(CellName::of::<live>).collect();
        (!cells.is_empty()).then_some(("nothing makes the edge live", cells))
    }
}
