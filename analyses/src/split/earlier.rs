//! What one solve hands to the next.

use std::collections::BTreeSet;
use std::fmt::{self, Debug};
use std::sync::{Arc, OnceLock};

use ascribe_framework::lattice::BitSet;
use ascribe_framework::{Key, Lattice, LatticeRelation, rules};
use ascribe_ir::{Call, Func, Ir, Kind, Point, Val};

use super::Split;
use super::stores::Versions;
use crate::Options;
use crate::points_to::{Location, Locations, callees, calls_outside, escaped, points_to, reached};
use crate::relations::decided;
use crate::values::potential::values;

rules! {
    /// Bounds a lattice of values by its join over the calling contexts, under `--deep`.
    ///
    /// [`Propagate`](crate::support::Propagate) does the same. It suits any lattice whose cells hold no ids of
    /// instructions, calls or blocks, since the copies have other ids, and say nothing of recursion, since an unfolded
    /// recursion has no cycle.
    pub struct InEveryContext<L: LatticeRelation<Key = Val>>;
    given options: Options;

    /// It is so in every calling context, and after every store that reaches it.
    known L[v] = bound <-- for (v, bound) in options.earlier.bounds::<L>();
}

rules! {
    struct ReachingStores;
    given options: Options;

    /// `(load)`: under `--deep`, all that the load can find was put there by a [`reaching_store`], or is there from the
    /// start.
    pub bag stores_known(Val);
    /// `(load, store)`: a load in [`stores_known`] may find what this store or `memset` wrote, be it through copies.
    pub relation reaching_store(Val, Val);

    stores_known(load) <-- for load in options.earlier.loads_with_known_stores();
    reaching_store(load, store) <-- for (load, store) in options.earlier.reaching_stores();
}

/// The results that a solve may build on. By default there are none.
#[derive(Default)]
pub(crate) struct Earlier {
    /// By point.
    dead: Vec<bool>,
    /// The split by store, for a solve of the split module.
    pub versions: Arc<Versions>,
    /// Objects that are taken to escape from the start, which spares finding that out again.
    escaped: Option<Locations>,
    /// Whether the solve is of the split module, whose results lead to no edit.
    pub is_round: bool,
    /// For the unsplit run.
    pub split: Option<Split>,
    single_blocks: BTreeSet<Val>,
    variable_parameters: BTreeSet<Val>,
    decided: OnceLock<BTreeSet<Val>>,
}

impl Debug for Earlier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Earlier").finish_non_exhaustive()
    }
}

impl Earlier {
    pub(super) fn for_round(dead: Vec<bool>, versions: Arc<Versions>) -> Self {
        Self { dead, versions, is_round: true, ..Self::default() }
    }

    pub(super) fn with_escaped(self, escaped: Option<Locations>) -> Self {
        Self { escaped, ..self }
    }

    pub(super) fn of(split: Split) -> Self {
        let ir = split.ir();
        let mut dead: Vec<_> =
            ir.points().take_while(|&point| ir.origin_of_point(point) == point).map(|_| true).collect();
        for point in ir.points().filter(|&point| split.is_live(point)) {
            dead[ir.origin_of_point(point).index() as usize] = false;
        }
        let escaped = Some(by_origin(ir, &split.solution.cells::<escaped>()[()]));
        let single_blocks = split.versions.single_blocks.iter().map(|&block| ir.origin(block)).collect();
        let (known, parameters) =
            (split.solution.cells::<values>(), ir.functions().flat_map(|function| ir[function].parameters()));
        let variable_parameters =
            parameters.filter(|&value| known[value].names_a_variable(ir)).map(|value| ir.origin(value)).collect();
        Self { dead, escaped, single_blocks, variable_parameters, split: Some(split), ..Self::default() }
    }

    /// Whether this solve has to find the points-to sets itself.
    pub fn leaves_points_to_open(&self) -> bool {
        self.split.is_none()
    }

    pub fn may_reach(&self, point: Point) -> bool {
        self.dead.get(point.index() as usize) != Some(&true)
    }

    /// Whether a parameter is known to be the address of a variable in some calling context.
    pub fn is_variable_somewhere(&self, parameter: Val) -> bool {
        self.variable_parameters.contains(&parameter)
    }

    pub fn is_one_block(&self, object: Val) -> bool {
        self.versions.single_blocks.contains(&object) || self.single_blocks.contains(&object)
    }

    pub fn dead_points(&self) -> impl Iterator<Item = Point> {
        (0..self.dead.len() as u32).map(Point::from_index).filter(|&point| !self.may_reach(point))
    }

    /// For each value of the module's functions, the join over its copies that are computed, unless that is top.
    pub fn bounds<L: LatticeRelation<Key = Val>>(&self) -> Vec<(Val, L::Value)> {
        let Some(split) = &self.split else { return Vec::new() };
        let (ir, cells) = (split.ir(), split.solution.cells::<L>());
        let mut joined: Vec<Option<L::Value>> = Vec::new();
        for value in ir.values().filter(|&value| has_origin(ir, value) && split.is_computed(value)) {
            let origin = ir.origin(value).index() as usize;
            joined.resize(joined.len().max(origin + 1), None);
            match &mut joined[origin] {
                Some(bound) => _ = bound.join(&cells[value]),
                empty => *empty = Some(cells[value].clone()),
            }
        }
        let bounds = ir.values().zip(joined).filter_map(|(value, bound)| Some((value, bound?)));
        bounds.filter(|(_, bound)| !bound.is_top()).collect()
    }

    /// Whether `relations` should look at a comparison. After the split, only if it has decided it there.
    pub fn is_worth_relating(&self, comparison: Val) -> bool {
        let decided = || self.bounds::<decided>().into_iter().map(|(value, _)| value).collect();
        self.split.is_none() || self.decided.get_or_init(decided).contains(&comparison)
    }

    pub fn points_to_sets(&self) -> Vec<(Val, Locations)> {
        let Some(split) = &self.split else { return Vec::new() };
        let (ir, sets) = (split.ir(), split.solution.cells::<points_to>());
        let kept = sets.iter().filter(|&(value, set)| !set.is_bottom() && has_origin(ir, value));
        kept.map(|(value, set)| (ir.origin(value), by_origin(ir, set))).collect()
    }

    pub fn escaped_objects(&self) -> Option<Locations> {
        self.escaped.clone()
    }

    pub fn callee_sets(&self) -> Vec<(Call, BitSet<Func>)> {
        let Some(split) = &self.split else { return Vec::new() };
        let (ir, sets) = (split.ir(), split.solution.cells::<callees>());
        let origins = |call: Call| sets[call].iter().map(|callee| ir.origin_of_function(callee)).collect();
        live_calls(split).map(|(call, origin)| (origin, origins(call))).collect()
    }

    pub fn outside_calls(&self) -> Vec<Call> {
        let Some(split) = &self.split else { return Vec::new() };
        let is_open = split.solution.cells::<calls_outside>();
        live_calls(split).filter(|&(call, _)| is_open[call]).map(|(_, origin)| origin).collect()
    }

    pub fn reached_functions(&self) -> Vec<Func> {
        let Some(split) = &self.split else { return Vec::new() };
        let (ir, is_reached) = (split.ir(), split.solution.cells::<reached>());
        ir.functions()
            .filter(|&function| is_reached[function])
            .map(|function| ir.origin_of_function(function))
            .collect()
    }

    fn loads_with_known_stores(&self) -> BTreeSet<Val> {
        let Some(split) = &self.split else { return self.versions.loads().collect() };
        let ir = split.ir();
        let mut known: BTreeSet<_> = split.versions.loads().map(|load| ir.origin(load)).collect();
        let explained: BTreeSet<_> = split.versions.loads().collect();
        for value in ir.values().filter(|&value| split.is_computed(value) && !explained.contains(&value)) {
            known.remove(&ir.origin(value));
        }
        known
    }

    fn reaching_stores(&self) -> Vec<(Val, Val)> {
        let Some(split) = &self.split else { return self.versions.reaching_stores() };
        let (ir, known) = (split.ir(), self.loads_with_known_stores());
        let pairs = split.versions.reaching_stores().into_iter();
        let live = pairs.filter(|&(load, store)| split.is_computed(load) && split.is_computed(store));
        live.map(|(load, store)| (ir.origin(load), ir.origin(store))).filter(|(load, _)| known.contains(load)).collect()
    }
}

/// The unsplit run puts a meaning of its own into `Contents`.
fn has_origin(ir: &Ir, value: Val) -> bool {
    ir[value].kind != Kind::Contents && !ir.is_version(value)
}

fn by_origin(ir: &Ir, set: &Locations) -> Locations {
    let is_original = |members: &[Location]| members.iter().all(|member| ir.origin(member.object) == member.object);
    match set.members().is_none_or(is_original) {
        true => set.clone(),
        false => set.mapped(|member| Location { object: ir.origin(member.object), ..member }),
    }
}

/// Each with the call of the module that it copies.
fn live_calls(split: &Split) -> impl Iterator<Item = (Call, Call)> {
    let ir = split.ir();
    ir.calls().filter(|&call| split.is_live(ir[ir[call].value].at)).filter_map(|call| {
        match ir[ir.origin(ir[call].value)].kind {
            Kind::Call(origin) => Some((call, origin)),
            _ => None,
        }
    })
}
