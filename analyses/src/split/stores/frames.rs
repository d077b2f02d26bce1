//! The call graph, and which objects are one live location.
//!
//! Each call from outside starts a tree of frames, be it on another thread or within a call of other code. Trees see
//! each other's objects only if those are shared: they have escaped, or a variable leads to them.

use ascribe_arith::Int;
use ascribe_framework::{Cells, Key};
use ascribe_ir::{Call, Func, FunctionFlags, Ir, Kind, Point, Val};
use hashbrown::HashSet;

use crate::execution::on_cycles;
use crate::points_to::{
    Location, Locations, callees, calls_outside, enters, escaped, function_of, points_to, reached, shared,
};
use crate::split::Split;
use crate::values::potential::values;

/// A longer chain of single callers is not followed to see whether it runs once.
const MAX_CHAIN: usize = 256;

pub(super) struct Frames<'a> {
    pub ir: &'a Ir,
    pub sets: Cells<points_to>,
    pub escaped: Locations,
    /// The root that runs once, and before any other but constructors.
    pub main: Option<Func>,
    last: &'a Split,
    values: Option<Cells<values>>,
    shared: Locations,
    reached: Cells<reached>,
    callees: Cells<callees>,
    calls_outside: Cells<calls_outside>,
    callers: Vec<Vec<Call>>,
    roots: HashSet<Func>,
    /// What may run in a tree other than that of `main`.
    under_other_roots: HashSet<Func>,
    recursive: HashSet<u32>,
    /// The blocks that may run twice in one frame.
    repeating: HashSet<u32>,
}

impl<'a> Frames<'a> {
    pub fn new(ir: &'a Ir, last: &'a Split, has_values: bool) -> Self {
        let solution = last.solution();
        let gone = solution.cells::<escaped>()[()].clone();
        let roots = gone.members().unwrap_or_default().iter().filter_map(|&root| function_of(ir, root));
        let mut frames = Self {
            ir,
            sets: solution.cells(),
            main: ir.only_main(),
            last,
            values: has_values.then(|| solution.cells()),
            shared: solution.cells::<shared>()[()].clone(),
            reached: solution.cells(),
            callees: solution.cells(),
            calls_outside: solution.cells(),
            callers: vec![Vec::new(); ir.functions().len()],
            roots: roots.filter(|&root| ir[root].has_body()).collect(),
            under_other_roots: HashSet::new(),
            recursive: HashSet::new(),
            repeating: HashSet::new(),
            escaped: gone,
        };
        frames.link_calls();
        frames.find_loops();
        frames
    }

    fn link_calls(&mut self) {
        let (ir, mut edges, mut below) = (self.ir, Vec::new(), vec![Vec::new(); self.callers.len()]);
        for call in ir.calls() {
            for callee in self.entered(call).filter(|_| self.executes(ir[call].value)).collect::<Vec<_>>() {
                self.callers[callee.index() as usize].push(call);
                below[ir[call].caller.index() as usize].push(callee);
                edges.push((ir[call].caller.index(), callee.index()));
            }
        }
        self.recursive = on_cycles(&edges).into_iter().map(|(function, _)| function).collect();
        let mut pending: Vec<_> = self.roots.iter().copied().filter(|&root| Some(root) != self.main).collect();
        while let Some(function) = pending.pop() {
            if self.under_other_roots.insert(function) {
                pending.append(&mut below[function.index() as usize]);
            }
        }
    }

    fn find_loops(&mut self) {
        let ir = self.ir;
        let edges = self.functions().flat_map(|function| ir[function].blocks()).flat_map(|block| ir[block].edges());
        let edges: Vec<_> = edges.map(|edge| (ir[edge].from.index(), ir[edge].to.index())).collect();
        self.repeating = on_cycles(&edges).into_iter().map(|(block, _)| block).collect();
        let jumps_back = ir.calls().filter(|&call| ir.effects(call).has(FunctionFlags::RETURNS_TWICE));
        let functions: HashSet<_> = jumps_back.map(|call| ir[call].caller).collect();
        self.repeating.extend(functions.into_iter().flat_map(|function| ir[function].blocks()).map(Key::index));
    }

    /// The functions that may run.
    pub fn functions(&self) -> impl Iterator<Item = Func> {
        self.ir.functions().filter(|&function| self.reached[function] && self.is_live(self.ir[function].entry))
    }

    pub fn is_live(&self, point: Point) -> bool {
        self.last.is_live(point)
    }

    pub fn executes(&self, instruction: Val) -> bool {
        let value = &self.ir[instruction];
        value.kind != Kind::Unreached && self.is_live(value.at) && self.reached[self.ir[value.block].function]
    }

    /// The integer that a value always is.
    pub fn integer(&self, value: Val) -> Option<&Int> {
        self.ir.integer(self.ir.original(value)).or_else(|| self.values.as_ref()?[value].only_int())
    }

    /// The callees whose bodies the call runs.
    pub fn entered(&self, call: Call) -> impl Iterator<Item = Func> {
        self.callees[call].iter().filter(move |&callee| enters(self.ir, call, callee))
    }

    /// Whether a call that is not in the library may run anything else.
    pub fn runs_other_code(&self, call: Call) -> bool {
        self.calls_outside[call] || self.callees[call].iter().any(|callee| !enters(self.ir, call, callee))
    }

    pub fn callers(&self, function: Func) -> &[Call] {
        &self.callers[function.index() as usize]
    }

    /// Whether other code may call it.
    pub fn is_root(&self, function: Func) -> bool {
        self.roots.contains(&function)
    }

    pub fn has_other_roots(&self) -> bool {
        !self.under_other_roots.is_empty()
    }

    pub fn is_under_other_root(&self, function: Func) -> bool {
        self.under_other_roots.contains(&function)
    }

    pub fn has_escaped(&self, object: Val) -> bool {
        self.escaped.names(object)
    }

    pub fn is_shared(&self, object: Val) -> bool {
        self.shared.names(object) || self.has_escaped(object)
    }

    /// Whether a tree of frames can reach only one live object from this site.
    pub fn is_single(&self, object: Val) -> bool {
        let (ir, start) = (self.ir, Location::start_of(object));
        if let Some(symbol) = start.symbol(ir) {
            return !ir[symbol].thread_local;
        }
        let Some(function) = (!start.is_outside()).then(|| ir.function_of(object)).flatten() else { return false };
        let is_alone = !self.is_shared(object) || !self.is_under_other_root(function);
        is_alone
            && match ir[object].kind {
                Kind::Argument(_) => !self.recursive.contains(&function.index()),
                Kind::Alloca { .. } => !self.recursive.contains(&function.index()) && !self.repeats(object),
                _ => self.runs_once_in_a_tree(object),
            }
    }

    fn repeats(&self, instruction: Val) -> bool {
        self.repeating.contains(&self.ir[instruction].block.index())
    }

    fn runs_once_in_a_tree(&self, mut instruction: Val) -> bool {
        for _ in 0..MAX_CHAIN {
            match self.callers(self.ir[self.ir[instruction].block].function) {
                _ if self.repeats(instruction) => return false,
                [] => return true,
                &[call] => instruction = self.ir[call].value,
                _ => return false,
            }
        }
        false
    }

    /// These functions and all that call them; `None` if that takes more than so many steps.
    pub fn with_callers(&self, functions: impl IntoIterator<Item = Func>, mut steps: usize) -> Option<HashSet<Func>> {
        let (mut pending, mut found) = (Vec::from_iter(functions), HashSet::new());
        while let Some(function) = pending.pop() {
            if found.insert(function) {
                steps = steps.checked_sub(self.callers(function).len())?;
                pending.extend(self.callers(function).iter().map(|&call| self.ir[call].caller));
            }
        }
        Some(found)
    }
}
