//! The scalars within small first-class aggregates.

use ascribe_arith::Operation;

use super::{Ir, Kind, Type, Val};

/// Which scalar of its aggregate a [part](Kind::Part) is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// Its position in the aggregate's [layout](Ir::layout).
    pub index: u8,
    /// Whether the aggregate is a phi, a parameter or what a function returns, so that a cycle can close here.
    pub closes_cycles: bool,
    /// For a `with.overflow` intrinsic, what the part makes of the intrinsic's first two operands.
    pub operation: Option<Operation>,
}

/// A member of an aggregate type, at any depth, that is no struct or array itself.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Leaf {
    /// The indices by which `extractvalue` reaches it.
    pub path: Vec<u32>,
    /// Its type.
    pub ty: Type,
    /// Where it lies when the aggregate is in memory, in bytes.
    pub offset: u32,
    /// How many bytes it takes there.
    pub size: u32,
}

impl Ir {
    /// The most members, at all depths together, of an aggregate that is split into [parts](Self::parts).
    pub const MAX_MEMBERS: usize = 32;

    /// The leaves of a type whose values have [parts](Self::parts), in order; none for any other.
    pub fn layout(&self, ty: Type) -> &[Leaf] {
        self.layouts.get(&ty).map_or(&[], |leaves| leaves)
    }

    /// One value for each [leaf](Self::layout) of a small struct or array; none for any other value.
    ///
    /// A part always has the bits of its leaf, poison and `undef` included. An `insertvalue`, an `extractvalue` and a
    /// constant only regroup values that exist anyway. Any other aggregate has a [`Kind::Part`] for each.
    #[inline]
    pub fn parts(&self, aggregate: Val) -> &[Val] {
        match self[aggregate].ty {
            ty @ Type::Other(_) if self.layouts.contains_key(&ty) => self.parts.get(&aggregate).map_or(&[], |all| all),
            _ => &[],
        }
    }

    /// The part that an `extractvalue` of a single leaf gives.
    #[inline]
    pub fn extracted(&self, instruction: Val) -> Option<Val> {
        let is_leaf =
            matches!(self[instruction].kind, Kind::Pure { .. }) && self.layout(self[instruction].ty).is_empty();
        is_leaf.then(|| self.parts.get(&instruction)?.first().copied()).flatten()
    }

    /// A value, and then its parts.
    #[inline]
    pub fn with_parts(&self, value: Val) -> impl Iterator<Item = Val> {
        std::iter::once(value).chain(self.parts(value).iter().copied())
    }

    /// Two values of one type, and then their parts in pairs: all that moves when one takes the value of the other.
    #[inline]
    pub fn paired(&self, to: Val, from: Val) -> impl Iterator<Item = (Val, Val)> {
        self.with_parts(to).zip(self.with_parts(from))
    }

    /// The aggregate that a [`Kind::Part`] belongs to, and which leaf of it that is.
    pub fn whole(&self, part: Val) -> Option<(Val, &Leaf)> {
        let Kind::Part(Part { index, .. }) = self[part].kind else { return None };
        let whole = self.operands(part)[0];
        Some((whole, &self.layout(self[whole].ty)[usize::from(index)]))
    }
}
