//! Values through memory: loads from constants, and from variables and allocas whose accesses are all visible.
//!
//! Each field of such an object gets one value, which every store to it and its initial contents flow into, and which
//! flows into every load. The order of the accesses is ignored, but for one thing: an alloca's field does not start as
//! `undef` if a store comes before every other use.

use std::collections::BTreeMap;

use ascribe_framework::rules;
use ascribe_ir::facts::*;
use ascribe_ir::{Constant, Ir, Kind, Point, ReadWrite, Symbol, Type, Val, ValueFlags};
use hashbrown::{HashMap, HashSet};

use super::early::{Pointee, leaks, points_to};
use super::{Use, derived, pointer_use, root};
use crate::Options;

/// The most elements that a load with a variable index is followed to.
const MAX_ELEMENTS: u64 = 256;
/// The most differently placed or typed stores to one object.
const MAX_FIELDS: usize = 64;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Fact {
    Flow(Val, Val, Point),
    Initial(Val, Constant),
    Described(Val),
}

rules! {
    struct Contents;
    given ir: Ir;
    given options: Options;

    /// `(place, instruction)`: an access through a pointer whose objects are known.
    bag touches(Pointee, Val);
    /// An object that nothing changes but the accesses in `touches`.
    relation tracked(Val);
    /// `(alloca, instruction)`: a use that is no direct access.
    bag handed_on(Val, Val);
    relation fact(Fact);
    /// `(to, from, at)`: a stored value reaches a field, or a field a load.
    pub(crate) bag memory_flow(Val, Val, Point);
    /// `(v, constant)`: the load or the field may hold a constant that was there from the start.
    pub relation initial(Val, Constant);
    /// The load or the field has no other source than these two relations.
    pub(super) relation loaded(Val);
    /// A variable that is never written.
    pub(crate) relation unwritten(Symbol);
    /// `(load, table, offset, stride, index)`: a load from an array that never changes.
    pub(crate) relation table_load(Val, Symbol, i64, u32, Val);
    relation written(Val);

    touches(member.moved(place), v) <-- memory_access(v, _, pointer, _, _, _), let place = Pointee::of(ir, pointer),
        set = points_to[place.object], for &member in set.members().unwrap_or_default();
    tracked(v) <-- alloca(v), !leaks[v];
    tracked(ir[symbol].address) <--
        for symbol in ir.symbols(), if ir[symbol].function.is_none(), !leaks[ir[symbol].address];
    handed_on(base, user) <-- pointer_use(base, user, how, _), if matches!(ir[base].kind, Kind::Alloca { .. }),
        if !matches!(how, Use::Access(..) | Use::Compare | Use::NullTest);
    handed_on(from, to) <-- derived(to, from, _), if matches!(ir[from].kind, Kind::Alloca { .. });

    fact(found) <-- accesses = all touches, objects = all tracked, uses = all handed_on,
        for found in Fields::new(ir, objects, uses).connect(accesses);
    memory_flow(to, from, at) <-- fact(?Fact::Flow(to, from, at)), if !options.earlier.versions.describes(to);
    initial(v, stated) <-- fact(?Fact::Initial(v, stated));
    loaded(v) <-- fact(?Fact::Described(v));

    // Where the split by store describes a load, it does so in place of the above.
    memory_flow(to, from, at) <-- for &(to, from, at) in &options.earlier.versions.flows;
    initial(v, stated.clone()) <-- for &(v, ref stated) in &options.earlier.versions.initial;
    loaded(v) <-- for &v in &options.earlier.versions.described;

    written(place.object) <--
        memory_access(v, _, _, ways, access, _), if ways != ReadWrite::READ || !access.is_plain(), touches(place, v);
    written(member.object) <-- pointer_use(base, _, ?Use::Argument(c, index), _),
        if ir.declared_argument(c, index).has(ValueFlags::WRITABLE), set = points_to[base],
        for &member in set.members().unwrap_or_default();
    unwritten(symbol) <--
        tracked(object), !written(object), if let Some(symbol) = symbol_of(ir, object), if ir.has_initializer(symbol);
    table_load(v, table, offset, stride, index) <--
        loaded(v), if let Some((table, offset, stride, index)) = as_element(ir, v), if ir[table].constant;
    table_load(v, table, offset, stride, index) <--
        loaded(v), if let Some((table, offset, stride, index)) = as_element(ir, v), unwritten(table);
}

fn symbol_of(ir: &Ir, object: Val) -> Option<Symbol> {
    if let &Constant::Address(symbol, ..) = ir.constant(object)? { Some(symbol) } else { None }
}

/// A load at a constant distance from one `inbounds` offset into a symbol that has a single variable index.
fn as_element(ir: &Ir, load: Val) -> Option<(Symbol, i64, u32, Val)> {
    let (Kind::Load(..), &[pointer]) = (ir[load].kind, ir.operands(load)) else { return None };
    let (mut here, mut offset, mut variable) = (ir.original(pointer), 0_i64, None);
    for _ in 0..4 {
        let Kind::Offset(step) = ir[here].kind else { break };
        if step.stride != 0 {
            (variable.is_none() && step.index != 0 && step.in_bounds).then_some(())?;
            variable = Some((step.stride, ir.operands(here)[usize::from(step.index)]));
        }
        (offset, here) = (offset.checked_add(step.constant)?, ir.original(ir.operands(here)[0]));
    }
    let (&Constant::Address(symbol, start, _), (stride, index)) = (ir.constant(here)?, variable?) else { return None };
    Some((symbol, offset.checked_add_unsigned(start)?, stride, index))
}

/// Where in an object an access goes, and as what.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Field {
    place: Pointee,
    size: u32,
    /// `None` for an update, a volatile access or an aggregate.
    ty: Option<Type>,
}

impl Field {
    fn of(ir: &Ir, place: Pointee, instruction: Val) -> Self {
        let (access, data) = match ir[instruction].kind {
            Kind::Load(access, _) => (access, Some(instruction)),
            Kind::Store(access) => (access, Some(ir.operands(instruction)[0])),
            Kind::Update(access) => (access, None),
            _ => unreachable!("only accesses touch memory"),
        };
        Self {
            place,
            size: access.size,
            ty: data.map(|data| ir[data].ty).filter(|ty| ty.is_scalar() && !access.volatile),
        }
    }

    /// Whether a store may write exactly what a load reads; `None` if it may write it in part or as something else.
    fn feeds(self, load: Self) -> Option<bool> {
        let period = i64::from(self.place.moved(load.place).stride);
        let gap = load.place.offset - self.place.offset;
        let gaps = if period == 0 { [gap, gap] } else { [gap.rem_euclid(period), gap.rem_euclid(period) - period] };
        let overlaps = |gap: &&i64| self.size == 0 || (1 - i64::from(load.size)..self.size.into()).contains(gap);
        let mut overlapping = gaps.iter().filter(overlaps).peekable();
        let any = overlapping.peek().is_some();
        overlapping.all(|&gap| gap == 0 && self.ty == load.ty).then_some(any)
    }
}

struct Fields<'a> {
    ir: &'a Ir,
    tracked: HashSet<Val>,
    handed_on: HashMap<Val, Vec<Val>>,
    facts: Vec<Fact>,
}

/// The accesses to each field, in a fixed order.
type ByField = Vec<(Field, Vec<Val>)>;

/// Each field that is read is compared with each that is written, and a store with a variable index feeds them all.
fn is_affordable(stores: &ByField, read: &ByField) -> bool {
    let scattered = stores.iter().filter(|(field, _)| field.place.stride != 0).map(|(_, all)| all.len());
    stores.len() <= MAX_FIELDS && scattered.sum::<usize>().min(read.len()) <= MAX_FIELDS
}

impl<'a> Fields<'a> {
    fn new(ir: &'a Ir, tracked: &[(Val,)], uses: &[(Val, Val)]) -> Self {
        let mut handed_on = HashMap::<_, Vec<_>>::new();
        uses.iter().for_each(|&(alloca, user)| handed_on.entry(alloca).or_default().push(user));
        Self { ir, tracked: tracked.iter().map(|row| row.0).collect(), handed_on, facts: Vec::new() }
    }

    fn connect(mut self, accesses: &[(Pointee, Val)]) -> Vec<Fact> {
        let ir = self.ir;
        let (mut objects, mut numbers) = (BTreeMap::<Val, [ByField; 2]>::new(), HashMap::new());
        // For each load, how many places it may read, and the sources found for them.
        let mut loads = BTreeMap::<Val, (usize, usize, Vec<Fact>)>::new();
        for &(place, instruction) in accesses {
            // A volatile load may change what it reads.
            let is_load = matches!(ir[instruction].kind, Kind::Load(access, _) if !access.volatile);
            let field = Field::of(ir, place, instruction);
            if is_load {
                loads.entry(instruction).or_default().0 += 1;
            }
            // Nothing changes a constant, so only its loads matter.
            let is_constant = symbol_of(ir, place.object).is_some_and(|symbol| ir[symbol].constant);
            let matters = if is_constant { is_load } else { self.tracked.contains(&place.object) };
            if matters {
                let fields = &mut objects.entry(place.object).or_default()[usize::from(is_load)];
                let number = *numbers.entry((field, is_load)).or_insert(fields.len());
                fields.resize(fields.len().max(number + 1), (field, Vec::new()));
                fields[number].1.push(instruction);
            }
        }
        for [stores, read] in objects.values().filter(|[stores, read]| is_affordable(stores, read)) {
            for (field, readers) in read {
                // A load that reads nothing else lends its value to the field, so that no other is blurred into it.
                let lender = readers.iter().min_by_key(|load| loads[load].0).map(|&load| ir[load].kind);
                let Some(Kind::Load(_, Some(contents))) = lender else { continue };
                let Some(sources) = self.sources(contents, *field, stores, readers) else { continue };
                self.facts.extend(sources.into_iter().chain([Fact::Described(contents)]));
                for load in readers {
                    let (_, found, flows) = loads.get_mut(load).expect("counted above");
                    *found += 1;
                    flows.push(Fact::Flow(*load, contents, Point::always()));
                }
            }
        }
        for (load, (_, _, flows)) in loads.into_iter().filter(|(_, (places, found, _))| places == found) {
            self.facts.extend(flows.into_iter().chain([Fact::Described(load)]));
        }
        self.facts
    }

    /// Everything that a field may hold, if that is known.
    fn sources(&self, contents: Val, field: Field, stores: &ByField, readers: &[Val]) -> Option<Vec<Fact>> {
        let (ir, ty, mut feeding) = (self.ir, field.ty?, Vec::new());
        for (written, instructions) in stores {
            feeding.extend(written.feeds(field)?.then_some(instructions).into_iter().flatten());
        }
        let mut sources: Vec<_> =
            feeding.iter().map(|&store| Fact::Flow(contents, ir.operands(store)[0], ir[store].at)).collect();
        let Pointee { object, offset, stride } = field.place;
        let Some(symbol) = symbol_of(ir, object) else {
            let is_set = stride == 0 && self.is_set_first(field, &feeding, readers);
            sources.extend((!is_set).then_some(Fact::Initial(contents, Constant::Undef)));
            return Some(sources);
        };
        let last = ir[symbol].size.checked_sub(field.size.into())?;
        let (first, step) = (u64::try_from(offset).ok().filter(|&first| first <= last)?, u64::from(stride));
        let count = (last - first).checked_div(step).map_or(1, |more| more + 1);
        (count <= MAX_ELEMENTS).then_some(())?;
        for element in 0..count {
            let stated = Some(ir.initial(symbol, first + element * step, ty, field.size))
                .filter(|stated| *stated != Constant::Unknown)?;
            sources.push(Fact::Initial(contents, stated));
        }
        Some(sources)
    }

    /// Whether one store to an alloca's field comes before every way to read it, within each lifetime.
    fn is_set_first(&self, field: Field, stores: &[Val], readers: &[Val]) -> bool {
        let (ir, alloca) = (self.ir, field.place.object);
        let direct = stores.iter().filter(|&&store| Pointee::of(ir, ir.operands(store)[1]) == field.place);
        let Some(&store) = direct.min_by_key(|&&store| (ir[ir[store].block].order, store)) else { return false };
        let uses = self.handed_on.get(&alloca).map_or(&[][..], Vec::as_slice);
        let in_order = |&user: &Val| match ir[user].kind {
            Kind::Lifetime { starts } => !starts || ir.dominates(user, store),
            _ => ir.dominates(store, user),
        };
        let mut direct_loads = readers.iter().filter(|&&load| root(ir, ir.operands(load)[0]) == alloca);
        uses.len() <= MAX_FIELDS && uses.iter().all(in_order) && direct_loads.all(in_order)
    }
}
