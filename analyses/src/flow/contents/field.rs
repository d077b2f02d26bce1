//! The part of an object that an access touches.

use ascribe_ir::{Constant, Ir, Kind, Symbol, Type, Val};

use crate::flow::Pointee;

/// The most elements that a load with a variable index is followed to.
const MAX_ELEMENTS: u64 = 256;

/// Where in an object an access goes, and as what.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Field {
    pub place: Pointee,
    size: u32,
    /// `None` for an update, a volatile access or an aggregate.
    pub ty: Option<Type>,
}

impl Field {
    pub fn of(ir: &Ir, place: Pointee, instruction: Val) -> Self {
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
    pub fn feeds(self, load: Self) -> Option<bool> {
        let period = i64::from(self.place.moved(load.place).stride);
        let gap = load.place.offset - self.place.offset;
        let gaps = if period == 0 { [gap, gap] } else { [gap.rem_euclid(period), gap.rem_euclid(period) - period] };
        let overlaps = |gap: &&i64| self.size == 0 || (1 - i64::from(load.size)..self.size.into()).contains(gap);
        let mut overlapping = gaps.iter().filter(overlaps).peekable();
        let any = overlapping.peek().is_some();
        overlapping.all(|&gap| gap == 0 && self.ty == load.ty).then_some(any)
    }

    /// What each of its elements holds in the variable's initializer, if that is known.
    pub fn initially(self, ir: &Ir, variable: Symbol) -> Option<Vec<Constant>> {
        let (ty, step) = (self.ty?, u64::from(self.place.stride));
        let last = ir[variable].size.checked_sub(self.size.into())?;
        let first = u64::try_from(self.place.offset).ok().filter(|&first| first <= last)?;
        let count = (last - first).checked_div(step).map_or(1, |more| more + 1);
        (count <= MAX_ELEMENTS).then_some(())?;
        let stated = (0..count).map(|element| ir.initial(variable, first + element * step, ty, self.size));
        stated.map(|constant| (constant != Constant::Unknown).then_some(constant)).collect()
    }
}

pub(super) fn symbol_of(ir: &Ir, object: Val) -> Option<Symbol> {
    if let &Constant::Address(symbol, ..) = ir.constant(object)? { Some(symbol) } else { None }
}
