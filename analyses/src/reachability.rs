//! What may execute after an instruction, or during a call.

use ascribe_framework::{Cells, Key};
use ascribe_ir::facts::direct_call;
use ascribe_ir::{Call, Edge, Func, FunctionFlags, Ir, Kind, Site, Val};
use petgraph::graph::{DiGraph, EdgeReference, NodeIndex};
use petgraph::visit::{Dfs, EdgeFiltered, EdgeRef};

use crate::Facts;
use crate::effects::nounwind::may_unwind;
use crate::flow::{closed, resolved, target};

/// The live control flow of a whole module, from [`Facts::reachability`]. Each query takes time linear in the module.
///
/// Answers say what *may* happen on one thread, signal handlers aside. Code outside the module may call any function
/// whose callers are not all known, and may `longjmp`.
pub struct Reachability<'a> {
    ir: &'a Ir,
    graph: DiGraph<(), Way>,
}

/// The answer to a query of [`Reachability`].
pub struct Reached {
    /// By node.
    nodes: Vec<bool>,
    first_function: usize,
}

/// A search that has entered a call never leaves a function: the step over that call stands for its return. So a
/// callee does not lead on to its other callers.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Step,
    Enter,
    Leave,
}

#[derive(Clone, Copy)]
enum Node {
    Instruction(Val),
    Entry(Func),
    Return(Func),
    Unwind(Func),
    /// Code outside the module is called.
    Outside,
    /// A function returns or unwinds to code outside the module.
    BackOutside,
    /// A `longjmp` arrives.
    SecondReturn,
}

impl Node {
    fn index(self, ir: &Ir) -> NodeIndex {
        let (values, functions) = (ir.values().len(), ir.functions().len());
        let beyond = |table: usize, index: u32| values + table * functions + index as usize;
        NodeIndex::new(match self {
            Self::Instruction(value) => value.index() as usize,
            Self::Entry(function) => beyond(0, function.index()),
            Self::Return(function) => beyond(1, function.index()),
            Self::Unwind(function) => beyond(2, function.index()),
            Self::Outside => beyond(3, 0),
            Self::BackOutside => beyond(3, 1),
            Self::SecondReturn => beyond(3, 2),
        })
    }
}

impl Facts {
    /// Builds the graph that answers which instructions and functions may reach which. Keep it for several queries.
    pub fn reachability(&self) -> Reachability<'_> {
        let (ir, mut graph) = (self.ir(), DiGraph::new());
        (0..=Node::SecondReturn.index(ir).index()).for_each(|_| _ = graph.add_node(()));
        let mut builder = Builder { facts: self, ir, may_unwind: self.cells(), graph };
        builder.link_calls();
        let faults_unwind = ir.functions().any(|function| ir[function].asynchronous_unwind);
        ir.functions().for_each(|function| builder.link_body(function, faults_unwind));
        Reachability { ir, graph: builder.graph }
    }
}

impl Reachability<'_> {
    /// What may execute once an instruction has started: in its callees, in its function, and in whatever that returns
    /// or unwinds to. The instruction itself is included only if it may execute again.
    pub fn after(&self, instruction: Val) -> Reached {
        let start = Node::Instruction(instruction).index(self.ir);
        let mut unwound = self.search(self.next(start, Way::Enter), Way::Enter);
        let with_calls = |unwound: &[NodeIndex]| {
            self.search(self.next(start, Way::Leave).chain(unwound.iter().copied()), Way::Leave)
        };
        let mut reached = with_calls(&unwound);
        if reached.contains(&Node::Outside.index(self.ir)) {
            unwound.extend(self.search([Node::SecondReturn.index(self.ir)], Way::Enter));
            reached = with_calls(&unwound);
        }
        self.reached(reached)
    }

    /// What may execute from the start of a call, or of any call of a function, until that returns or unwinds. The
    /// function itself is [entered](Reached::enters) only if it may be so again.
    pub fn during(&self, site: impl Into<Site>) -> Reached {
        let (node, way) = match site.into() {
            Site::Function(function) => (Node::Entry(function), Way::Leave),
            Site::Call(call) => (Node::Instruction(self.ir[call].value), Way::Step),
        };
        self.reached(self.search(self.next(node.index(self.ir), way), Way::Leave))
    }

    fn next(&self, node: NodeIndex, never: Way) -> impl Iterator<Item = NodeIndex> {
        self.graph.edges(node).filter(move |edge| *edge.weight() != never).map(|edge| edge.target())
    }

    fn search(&self, starts: impl IntoIterator<Item = NodeIndex>, never: Way) -> Vec<NodeIndex> {
        let allowed = EdgeFiltered::from_fn(&self.graph, |edge: EdgeReference<'_, Way>| *edge.weight() != never);
        let mut search = Dfs::empty(&allowed);
        search.stack.extend(starts);
        std::iter::from_fn(|| search.next(&allowed)).collect()
    }

    fn reached(&self, found: Vec<NodeIndex>) -> Reached {
        let mut nodes = vec![false; self.graph.node_count()];
        found.into_iter().for_each(|node| nodes[node.index()] = true);
        Reached { nodes, first_function: self.ir.values().len() }
    }
}

impl Reached {
    /// Whether the instruction may execute.
    pub fn executes(&self, instruction: Val) -> bool {
        self.nodes[instruction.index() as usize]
    }

    /// Whether the function may be called.
    pub fn enters(&self, function: Func) -> bool {
        self.nodes[self.first_function + function.index() as usize]
    }
}

struct Builder<'a> {
    facts: &'a Facts,
    ir: &'a Ir,
    may_unwind: Cells<may_unwind>,
    graph: DiGraph<(), Way>,
}

impl Builder<'_> {
    fn link(&mut self, from: Node, way: Way, to: impl IntoIterator<Item = Node>) {
        to.into_iter().for_each(|to| _ = self.graph.add_edge(from.index(self.ir), to.index(self.ir), way));
    }

    fn link_calls(&mut self) {
        let (facts, ir, solution) = (self.facts, self.ir, self.facts.solution());
        // Where no enabled attribute has asked for the call graph, only direct calls are known.
        let derived = solution.rows::<target>().zip(solution.rows::<resolved>()).zip(solution.rows::<closed>());
        let ((targets, resolved), closed) = derived.unwrap_or(((facts.rows::<direct_call>(), &[]), &[]));
        for &(call, callee, _) in targets.iter().filter(|row| facts.is_live(row.2)) {
            self.link_call(call, [Node::Entry(callee), Node::Return(callee), Node::Unwind(callee)]);
        }

        let (mut is_resolved, mut is_closed) = (vec![false; ir.calls().len()], vec![false; ir.functions().len()]);
        resolved.iter().for_each(|(call,)| is_resolved[call.index() as usize] = true);
        closed.iter().for_each(|(function,)| is_closed[function.index() as usize] = true);
        for call in ir.calls().filter(|&call| facts.executes(ir[call].value)) {
            if ir[call].callee.is_none() && !is_resolved[call.index() as usize] {
                self.link_call(call, [Node::Outside, Node::BackOutside, Node::BackOutside]);
            }
            let is_setjmp = ir[call].callee.is_some_and(|callee| ir.name(callee) == "llvm.eh.sjlj.setjmp");
            if is_setjmp || ir[call].declared.has(FunctionFlags::RETURNS_TWICE) {
                self.link(Node::SecondReturn, Way::Step, self.on_return(call));
            }
        }

        self.link(Node::BackOutside, Way::Enter, [Node::Outside]);
        for function in ir.functions() {
            let exits = [Node::Return(function), Node::Unwind(function)];
            if !is_closed[function.index() as usize] && ir[function].intrinsic.is_none() {
                self.link(Node::Outside, Way::Enter, [Node::Entry(function)]);
                exits.into_iter().for_each(|exit| self.link(exit, Way::Leave, [Node::BackOutside]));
            }
            let is_leaf = !ir[function].has_body() && ir[function].declared.has(FunctionFlags::NOCALLBACK);
            if !ir[function].exact && !is_leaf {
                self.link(Node::Entry(function), Way::Enter, [Node::Outside]);
                self.link(Node::BackOutside, Way::Leave, exits);
            }
        }
    }

    fn link_call(&mut self, call: Call, [entry, returned, unwound]: [Node; 3]) {
        self.link(Node::Instruction(self.ir[call].value), Way::Enter, [entry]);
        self.link(returned, Way::Leave, self.on_return(call));
        self.link(unwound, Way::Leave, self.on_unwind(call));
    }

    fn link_body(&mut self, function: Func, faults_unwind: bool) {
        let (facts, ir) = (self.facts, self.ir);
        let executed = ir.instructions(function).filter(|&instruction| facts.executes(instruction));
        self.link(Node::Entry(function), Way::Step, executed.clone().next().map(Node::Instruction));
        for instruction in executed {
            let (node, block) = (Node::Instruction(instruction), &ir[ir[instruction].block]);
            if instruction == block.terminator() {
                block.edges().for_each(|edge| self.link(node, Way::Step, self.across(edge)));
            } else {
                self.link(node, Way::Step, self.below(instruction));
            }
            self.link(node, Way::Step, faults_unwind.then_some(Node::Unwind(function)));
            match ir[instruction].kind {
                Kind::Return => self.link(node, Way::Step, [Node::Return(function)]),
                Kind::Call(call) => self.link(node, Way::Step, self.on_unwind(call)),
                // The unwinder is code outside the module.
                Kind::Resume | Kind::Opaque => {
                    self.link(node, Way::Step, [Node::Unwind(function)]);
                    self.link(node, Way::Enter, [Node::Outside]);
                }
                _ => {}
            }
        }
    }

    fn on_return(&self, call: Call) -> Vec<Node> {
        let (instruction, block) = (self.ir[call].value, &self.ir[self.ir[self.ir[call].value].block]);
        if instruction != block.terminator() {
            return Vec::from_iter(self.below(instruction));
        }
        block.edges().filter(|&edge| Some(edge) != self.ir[call].unwind).filter_map(|edge| self.across(edge)).collect()
    }

    /// An exception passes a landing pad that does not ask for it.
    fn on_unwind(&self, call: Call) -> impl Iterator<Item = Node> + use<> {
        let site = &self.ir[call];
        let passes = self.may_unwind[call] && !self.ir.catches_all(call);
        site.unwind.and_then(|edge| self.across(edge)).into_iter().chain(passes.then_some(Node::Unwind(site.caller)))
    }

    fn below(&self, instruction: Val) -> Option<Node> {
        Some(Val::from_index(instruction.index() + 1)).filter(|&next| self.facts.executes(next)).map(Node::Instruction)
    }

    fn across(&self, edge: Edge) -> Option<Node> {
        let first = self.ir[self.ir[edge].to].instructions().next();
        first.filter(|_| self.facts.is_live(self.ir[edge].at)).map(Node::Instruction)
    }
}
