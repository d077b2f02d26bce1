//! A module's solved facts.

use std::sync::{Arc, OnceLock};

use ascribe_framework::{Cells, Key, LatticeRelation, Relation, Solution};
use ascribe_ir::{Func, Ir, Kind, Point, Position, Site, Val};

use crate::liveness::live;
use crate::split::Split;
use crate::{Located, Options};

/// The fixpoint of all attributes over one module.
pub struct Facts {
    ir: Arc<Ir>,
    solution: Solution,
    options: Options,
    enabled: Vec<&'static str>,
    /// By point.
    is_dead: Vec<bool>,
    instructions: OnceLock<Vec<Val>>,
    positions: OnceLock<Vec<(Position, Val)>>,
}

impl Facts {
    /// Pairs a solution with the module, the options and the names of the attributes that it was solved for.
    #[doc(hidden)]
    pub fn new(ir: Arc<Ir>, solution: Solution, options: Options, enabled: Vec<&'static str>) -> Self {
        let is_dead = dead_points(&solution);
        Self { is_dead, instructions: OnceLock::new(), ir, solution, options, enabled, positions: OnceLock::new() }
    }

    /// The module.
    pub fn ir(&self) -> &Ir {
        &self.ir
    }

    /// The module, to keep beyond these facts.
    pub fn shared_ir(&self) -> Arc<Ir> {
        Arc::clone(&self.ir)
    }

    /// The cells, relations and statistics, and the way to explanations.
    pub fn solution(&self) -> &Solution {
        &self.solution
    }

    /// The options of the solve.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Under `--deep`, the module as split by caller and by store, with the facts of each context.
    pub fn split(&self) -> Option<&Split> {
        self.options.earlier.split.as_ref()
    }

    /// Whether the attribute or rewrite with this name is switched on.
    pub fn is_enabled(&self, name: &str) -> bool {
        self.enabled.contains(&name)
    }

    /// The cells of a lattice, to index by key.
    pub fn cells<L: LatticeRelation>(&self) -> Cells<L> {
        self.solution.cells()
    }

    /// A lattice's value at a position, if its keys name such positions.
    pub fn at<L: LatticeRelation<Key: Located>>(&self, position: Position) -> Option<L::Value> {
        Some(self.cells::<L>()[L::Key::at(&self.ir, position)?].clone())
    }

    /// The rows of a relation.
    ///
    /// # Panics
    /// If it is derived and no enabled block of rules declares, includes or reads it.
    pub fn rows<R: Relation>(&self) -> &[R::Row] {
        self.solution.rows::<R>().unwrap_or_else(|| panic!("`{}` was not derived; include its block of rules", R::NAME))
    }

    /// Whether a point may be reached.
    #[inline]
    pub fn is_live(&self, point: Point) -> bool {
        self.is_dead.get(point.index() as usize) != Some(&true)
    }

    /// Whether an instruction may be executed.
    #[inline]
    pub fn executes(&self, instruction: Val) -> bool {
        self.ir[instruction].kind != Kind::Unreached && self.is_live(self.ir[instruction].at)
    }

    /// The functions that may run and may be rewritten.
    pub fn functions(&self) -> impl Iterator<Item = Func> {
        self.ir.functions().filter(|&function| self.ir[function].editable && self.is_live(self.ir[function].entry))
    }

    /// The instructions of those functions that may be executed.
    pub fn instructions(&self) -> impl Iterator<Item = Val> {
        let all = self.functions().flat_map(|function| self.ir.instructions(function));
        self.instructions.get_or_init(|| all.filter(|&value| self.executes(value)).collect()).iter().copied()
    }

    /// Those functions, and their indirect calls. A direct call already has what its callee has.
    pub fn sites(&self) -> impl Iterator<Item = Site> {
        let ir = &*self.ir;
        let calls = ir.calls().filter(|&call| ir[call].callee.is_none() && self.executes(ir[call].value));
        self.functions().map(Site::from).chain(calls.map(Site::from))
    }

    /// The positions in live code that take value attributes, each with its value. Intrinsics are left alone.
    pub fn value_positions(&self) -> &[(Position, Val)] {
        self.positions.get_or_init(|| {
            let (ir, mut positions) = (&*self.ir, Vec::new());
            for function in self.functions() {
                positions.extend(
                    ir[function].parameters().chain([ir[function].returned]).map(|value| (ir.position(value), value)),
                );
            }
            let plain = |&call: &ascribe_ir::Call| {
                !ir[call].opaque && ir[call].callee.is_none_or(|callee| ir[callee].intrinsic.is_none())
            };
            for call in ir.calls().filter(plain).filter(|&call| self.executes(ir[call].value)) {
                positions.extend(
                    (0..)
                        .zip(ir.arguments(call))
                        .map(|(index, &value)| (Position::CallSiteArgument(call, index), value)),
                );
                positions
                    .extend(self.is_live(ir[call].after).then_some((Position::CallSiteReturned(call), ir[call].value)));
            }
            positions.retain(|&(_, value)| ir[value].ty.is_data());
            positions
        })
    }
}

/// By point, as far as the last one that is never reached.
pub(crate) fn dead_points(solution: &Solution) -> Vec<bool> {
    let mut is_dead = Vec::new();
    for (point, _) in solution.cells::<live>().iter() {
        is_dead.resize(point.index() as usize, false);
        is_dead.push(true);
    }
    is_dead
}
