//! Where the way into a block decides its branch or switch, sends that way straight to the target.
//!
//! One pass in reverse postorder plans a whole function. A way that decides a block gets a [`Detour`], a copy of the
//! block that ends in a jump. The detour is itself a way into the next block, so a run of tests needs no second round.
//!
//! The target of a retreating edge is never copied. So what dominated a loop still does, and no loop becomes
//! irreducible.

mod conditions;
mod duplication;
mod phi_inputs;
mod trail;

use ascribe_arith::Int;
use ascribe_framework::{Key, Lattice};
use ascribe_ir::{Block, Detour, Edge, Edit, Func, Ir, Kind, Threading, Val, Way};
use smallvec::SmallVec;

use self::conditions::Conditions;
use self::duplication::Duplication;
use self::phi_inputs::PhiInputs;
use self::trail::{Edges, Trail};
use super::control::Plan;

/// How many edges above a block say what is known in it.
const MAX_LOOK_BACK: usize = 8;
/// How many empty blocks may lie between a join and the test that its ways decide.
const MAX_LOOK_AHEAD: usize = 4;

type Ways = SmallVec<[Way; 2]>;

/// Counts the detours and the folded branches.
pub(super) fn plan(ir: &Ir, function: Func) -> Plan {
    let plan = Planner::new(ir, function).plan();
    let count = plan.detours.len() + plan.settled.len();
    if count == 0 { Plan::default() } else { Plan { edits: vec![Edit::Thread(function, plan)], count } }
}

struct Planner<'a> {
    ir: &'a Ir,
    function: Func,
    /// By a block's order, the ways in that the plan so far leaves it, without retreating edges.
    ways: Vec<Ways>,
    conditions: Conditions,
    phi_inputs: PhiInputs,
    duplication: Duplication<'a>,
    plan: Threading,
}

impl<'a> Planner<'a> {
    fn new(ir: &'a Ir, function: Func) -> Self {
        Self {
            ir,
            function,
            ways: vec![Ways::new(); ir[function].blocks().len()],
            conditions: Conditions::new(ir, function),
            phi_inputs: PhiInputs::default(),
            duplication: Duplication::new(ir, function),
            plan: Threading::default(),
        }
    }

    fn plan(mut self) -> Threading {
        let ir = self.ir;
        let mut blocks = vec![None; self.ways.len()];
        for block in ir[self.function].blocks().filter(|&block| ir[block].reachable) {
            blocks[ir[block].order as usize] = Some(block);
        }
        blocks.into_iter().flatten().for_each(|block| self.visit(block));
        self.plan
    }

    fn visit(&mut self, block: Block) {
        let (ir, order) = (self.ir, self.ir[block].order as usize);
        let mut ways = std::mem::take(&mut self.ways[order]);
        let settled = if order == 0 || is_loop_header(ir, block) {
            ways.clear();
            is_test(ir, block).then(|| self.trail(Edges::new(), None).decide(block)).flatten()
        } else {
            let settled = self.thread(block, &mut ways);
            if ways.is_empty() {
                return;
            }
            settled
        };
        self.ways[order] = ways;
        self.plan.settled.extend(settled);
        for edge in ir[block].edges().filter(|&edge| settled.is_none_or(|settled| settled == edge)) {
            self.arrive(Way::Edge(edge));
        }
    }

    /// Takes from `ways` those that get a detour. Returns the edge that all the others decide on, if there is one.
    fn thread(&mut self, block: Block, ways: &mut Ways) -> Option<Edge> {
        if !is_test(self.ir, block) {
            self.split_empty_join(block, ways);
            return None;
        }
        let decide = |way| (self.trail(Edges::new(), Some(way)).decide(block), way);
        let mut decisions: SmallVec<[_; 4]> = ways.drain(..).map(decide).collect();
        // The undecided ways come first. If there are none, the last group keeps the block itself.
        decisions.sort_by_key(|&(onward, _)| onward);
        let (mut settled, mut groups) = (None, decisions.chunk_by(|a, b| a.0 == b.0).peekable());
        while let Some(group) = groups.next() {
            let (onward, mut group) = (group[0].0, group.iter().map(|&(_, way)| way).collect::<Ways>());
            let keeps_block = ways.is_empty() && groups.peek().is_none();
            if let Some(onward) = onward.filter(|_| !keeps_block) {
                self.divert(&mut group, onward);
            }
            if !group.is_empty() {
                settled = onward.filter(|_| ways.is_empty());
                ways.extend(group);
            }
        }
        settled
    }

    /// A join without code only hides its ways from the test after it. Those that decide the test go round the join.
    fn split_empty_join(&mut self, join: Block, ways: &mut Ways) {
        let ir = self.ir;
        let Some(ahead) = (ways.len() > 1).then(|| way_to_test(ir, join)).flatten() else { return };
        let (test, onward) = (ir[ahead[0]].to, ahead[ahead.len() - 1]);
        ways.retain(|&mut way| {
            let decision = self.trail(ahead.clone(), Some(way)).decide(test);
            let is_worth_it = decision.is_some_and(|decision| self.duplication.is_cheap(decision, &[]));
            !(is_worth_it && self.add_detour(&[way], onward))
        });
    }

    /// Takes from `group`, whose ways all decide on `onward`, those that get a detour.
    fn divert(&mut self, group: &mut Ways, onward: Edge) {
        if self.duplication.is_free(onward) {
            // Apart, each way keeps what it knows for the next test.
            return group.retain(|&mut way| !self.add_detour(&[way], onward));
        }
        let (movable, fixed): (Ways, Ways) = group.iter().copied().partition(|&way| self.is_movable(way));
        if !movable.is_empty() && self.add_detour(&movable, onward) {
            *group = fixed;
        }
    }

    /// Returns whether the detour is allowed.
    fn add_detour(&mut self, ways: &[Way], onward: Edge) -> bool {
        if !ways.iter().all(|&way| self.is_movable(way)) {
            return false;
        }
        let results = self.duplication.results(onward);
        let known: Vec<_> = results.filter_map(|value| Some((value, self.constant_on(ways, value)?))).collect();
        if !self.duplication.is_cheap(onward, &known) || !self.duplication.pay_for(onward) {
            return false;
        }
        self.plan.detours.push(Detour { ways: ways.to_vec(), onward, known });
        self.arrive(Way::Detour(self.plan.detours.len() - 1));
        true
    }

    fn constant_on(&self, ways: &[Way], value: Val) -> Option<Int> {
        let ranges = ways.iter().map(|&way| self.trail(Edges::new(), Some(way)).range(value));
        ranges.reduce(|all, range| all.joined(&range))?.as_constant()
    }

    fn is_movable(&self, way: Way) -> bool {
        self.ir.can_redirect(self.plan.edge(way))
    }

    fn arrive(&mut self, way: Way) {
        let edge = self.plan.edge(way);
        if !self.ir.is_retreating(edge) {
            self.ways[self.ir[self.ir[edge].to].order as usize].push(way);
        }
    }

    /// Extends `edges` backwards by `last`, and by the ways before it for as long as there is only one.
    fn trail(&self, mut edges: Edges, last: Option<Way>) -> Trail<'_> {
        let only_way_before = |&way: &Way| {
            let before = match way {
                Way::Edge(edge) => &self.ways[self.ir[self.ir[edge].from].order as usize][..],
                Way::Detour(index) => &self.plan.detours[index].ways[..],
            };
            if let [only] = *before { Some(only) } else { None }
        };
        edges.extend(std::iter::successors(last, only_way_before).take(MAX_LOOK_BACK).map(|way| self.plan.edge(way)));
        Trail::new(self.ir, &self.conditions, &self.phi_inputs, edges)
    }
}

/// The edges, last first, that lead from a block through blocks with nothing but phis to a test.
fn way_to_test(ir: &Ir, mut block: Block) -> Option<Edges> {
    let mut edges = Edges::new();
    while !is_test(ir, block) {
        let first = ir[block].instructions().find(|&value| !matches!(ir[value].kind, Kind::Phi(_)))?;
        let edge = ir[block].edges().next().filter(|_| ir[first].kind == Kind::Branch)?;
        block = ir[edge].to;
        if edges.len() == MAX_LOOK_AHEAD || ir.is_retreating(edge) {
            return None;
        }
        edges.insert(0, edge);
    }
    Some(edges)
}

/// Whether a block ends in a conditional branch or a switch.
fn is_test(ir: &Ir, block: Block) -> bool {
    let terminator = ir[block].terminator();
    matches!(ir[terminator].kind, Kind::Branch | Kind::Switch(_)) && !ir.operands(terminator).is_empty()
}

fn is_loop_header(ir: &Ir, block: Block) -> bool {
    ir.predecessors(block).iter().any(|&edge| ir.is_retreating(edge))
}

/// The position of an id among consecutive ones.
fn offset<K: Key>(id: K, first: K) -> usize {
    (id.index() - first.index()) as usize
}
