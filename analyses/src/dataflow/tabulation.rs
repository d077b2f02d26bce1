//! The tabulation of Reps, Horwitz and Sagiv, with the edge functions of IDE, as a program of `ascent`.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use ascribe_framework::Lattice;
use ascribe_ir::{Call, Func, Ir, Val};
use hashbrown::{HashMap, HashSet};

use super::control::{Way, exits, start};
use super::{EdgeFunction, Program, Step};

pub(super) trait Problem {
    type Fact: Clone + Ord + Hash;
    type Change: EdgeFunction;

    fn flow(program: &Program<'_>, step: Step, fact: Option<&Self::Fact>) -> Vec<(Self::Fact, Self::Change)>;
}

type ValueOf<P> = <<P as Problem>::Change as EdgeFunction>::Value;
/// Facts, each with the change by which it comes about. `None` is the empty fact.
type Images<P> = Vec<(Option<<P as Problem>::Fact>, <P as Problem>::Change)>;

/// The live part of the supergraph.
pub(super) struct Graph {
    steps: HashMap<Val, Vec<(Val, Way)>>,
    callees: HashMap<Val, Vec<(Call, Func)>>,
    wholly_followed: HashSet<Val>,
    roots: Vec<Func>,
}

impl Graph {
    pub fn new(
        ir: &Ir,
        steps: &[(Val, Val, Way)],
        calls: &[(Call, Func)],
        wholly_followed: &[(Val,)],
        roots: &[(Func,)],
    ) -> Self {
        let (wholly_followed, roots) =
            (wholly_followed.iter().map(|row| row.0).collect(), roots.iter().map(|row| row.0).collect());
        let mut graph = Self { steps: HashMap::new(), callees: HashMap::new(), wholly_followed, roots };
        steps.iter().for_each(|&(from, to, way)| graph.steps.entry(from).or_default().push((to, way)));
        calls.iter().for_each(|&(call, callee)| graph.callees.entry(ir[call].value).or_default().push((call, callee)));
        graph
    }

    fn steps(&self, from: Val) -> &[(Val, Way)] {
        self.steps.get(&from).map_or(&[], Vec::as_slice)
    }

    fn callees(&self, node: Val) -> &[(Call, Func)] {
        self.callees.get(&node).map_or(&[], Vec::as_slice)
    }

    /// The step that stays in the function.
    fn within(&self, node: Val) -> Step {
        let bypassed = self.callees(node).first().filter(|_| self.wholly_followed.contains(&node));
        bypassed.map_or(Step::Instruction(node), |&(call, _)| Step::Bypass(call))
    }
}

fn images<P: Problem>(program: &Program<'_>, step: Step, fact: &Option<P::Fact>) -> Images<P> {
    let own = P::flow(program, step, fact.as_ref()).into_iter().map(|(image, change)| (Some(image), change));
    own.chain(fact.is_none().then(|| (None, P::Change::identity()))).collect()
}

/// A step, and then the edge that control takes after it.
fn onward<P: Problem>(program: &Program<'_>, step: Step, way: Way, fact: &Option<P::Fact>) -> Images<P> {
    let after = images::<P>(program, step, fact);
    let Some(edge) = way.edge else { return after };
    let along = |(fact, first): (_, P::Change)| {
        images::<P>(program, Step::Edge(edge), &fact)
            .into_iter()
            .map(move |(image, second)| (image, first.then(&second)))
    };
    after.into_iter().flat_map(along).collect()
}

type Valued<P> = Vec<(<P as Problem>::Fact, ValueOf<P>)>;

/// For each node, its facts with their values.
#[expect(clippy::just_underscores_and_digits, reason = "ascent names a rule's wildcards so")]
pub(super) fn tabulate<P: Problem>(program: &Program<'_>, graph: &Graph) -> BTreeMap<Val, Valued<P>> {
    let (ir, identity) = (program.ir, Rising(P::Change::identity()));
    let solved = ascent::ascent_run! {
        struct Tabulation<P: Problem>;

        // `(f, first, node, fact, change)`: a fact at the start of a function leads to one before a node.
        lattice path(Func, Option<P::Fact>, Val, Option<P::Fact>, Rising<P::Change>);
        // The paths that end at a call, and those that end at an exit.
        lattice to_call(Func, Option<P::Fact>, Val, Option<P::Fact>, Rising<P::Change>);
        lattice to_exit(Func, Option<P::Fact>, Val, Option<P::Fact>, Rising<P::Change>);
        // `(call, fact, callee, first, change)`: a fact before a call leads to one at the start of its callee.
        lattice passed(Call, Option<P::Fact>, Func, Option<P::Fact>, Rising<P::Change>);
        // `(call, fact, next, result, change)`: through its callees, it leads to one before the next node.
        lattice summary(Val, Option<P::Fact>, Val, Option<P::Fact>, Rising<P::Change>);
        // `(f, first, value)`.
        lattice at_start(Func, Option<P::Fact>, Rising<ValueOf<P>>);

        at_start(f, first, Rising(change.apply(&Lattice::top()))) <-- for &f in &graph.roots,
            for (first, change) in images::<P>(program, Step::Start(f), &None);
        at_start(callee, entered, Rising(into.0.apply(&change.0.apply(&value.0)))) <-- at_start(f, first, value),
            to_call(f, first, node, fact, change), for &(call, callee) in graph.callees(*node),
            passed(call, fact, callee, entered, into);

        path(f, first, start(ir, *f), first, identity.clone()) <-- at_start(f, first, _);
        path(f, first, next, image, Rising(change.0.then(&more))) <-- path(f, first, node, fact, change),
            for &(next, way) in graph.steps(*node),
            for (image, more) in onward::<P>(program, graph.within(*node), way, fact);
        path(f, first, next, result, Rising(change.0.then(&more.0))) <-- to_call(f, first, node, fact, change),
            summary(node, fact, next, result, more);

        to_call(f, first, node, fact, change.clone()) <--
            path(f, first, node, fact, change), if !graph.callees(*node).is_empty();
        to_exit(f, first, node, fact, change.clone()) <--
            path(f, first, node, fact, change), if exits(ir, *f).contains(node);
        passed(call, fact, callee, first, Rising(change)) <--
            to_call(_, _, node, fact, _), for &(call, callee) in graph.callees(*node),
            for (first, change) in images::<P>(program, Step::Enter(call, callee), fact);
        summary(ir[*call].value, fact, next, result, Rising(into.0.then(&through.0).then(&out))) <--
            passed(call, fact, callee, first, into), to_exit(callee, first, exit, last, through),
            for &(next, way) in graph.steps(ir[*call].value), if way.exit_of(ir, *callee) == *exit,
            for (result, out) in onward::<P>(program, Step::Leave(*call, *callee), way, last);
    };

    let starts: HashMap<_, _> =
        solved.at_start.into_iter().map(|(function, first, value)| ((function, first), value.0)).collect();
    let mut found = BTreeMap::<Val, BTreeMap<P::Fact, ValueOf<P>>>::new();
    for (function, first, node, fact, change) in solved.path {
        let Some(fact) = fact else { continue };
        found
            .entry(node)
            .or_default()
            .entry(fact)
            .or_insert_with(Lattice::bottom)
            .join(&change.0.apply(&starts[&(function, first)]));
    }
    found.into_iter().map(|(node, facts)| (node, facts.into_iter().collect())).collect()
}

/// One of our lattices as one of ascent's.
#[derive(Clone, PartialEq)]
struct Rising<L>(L);

impl<L: Lattice> Eq for Rising<L> {}

/// Ascent asks for this, but finds rows by their other columns.
impl<L> Hash for Rising<L> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl<L: Lattice> PartialOrd for Rising<L> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self.0.leq(&other.0), other.0.leq(&self.0)) {
            (false, false) => None,
            (is_below, is_above) => Some(is_above.cmp(&is_below)),
        }
    }
}

impl<L: Lattice> ascent::Lattice for Rising<L> {
    fn meet_mut(&mut self, other: Self) -> bool {
        self.0.meet(&other.0)
    }

    fn join_mut(&mut self, other: Self) -> bool {
        self.0.join(&other.0)
    }
}
