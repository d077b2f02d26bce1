//! `align`: the address is a multiple of a power of two, unless it is poison.

use std::fmt::{self, Debug};

use ascribe_framework::lattice::update;
use ascribe_framework::{Lattice, rules};
use ascribe_ir::facts::*;
use ascribe_ir::{Attribute, Constant, Edit, Ir, Kind, Term, Type, Val, ValueAttributes};

use crate::execution::demanded;
use crate::flow::{Propagate, ValueDomain};
use crate::{AbstractAttribute, Checks, Edits, Facts, Options};

/// How many low bits of the address are zero, up to the 32 that LLVM can state. More is lower in the lattice.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Alignment(u8);

impl Alignment {
    /// The alignment with this logarithm.
    pub fn new(zeros: u32) -> Self {
        Self(zeros.min(32) as u8)
    }

    /// The logarithm.
    pub fn zeros(self) -> u8 {
        self.0
    }

    fn moved(self, distance: u64) -> Self {
        self.joined(&Self::new(distance.trailing_zeros()))
    }
}

impl Lattice for Alignment {
    const FINITE_HEIGHT: bool = true;

    fn bottom() -> Self {
        Self::new(u32::MAX)
    }

    fn top() -> Self {
        Self(0)
    }

    fn join(&mut self, other: &Self) -> bool {
        update(self, Self(self.0.min(other.0)))
    }

    fn meet(&mut self, other: &Self) -> bool {
        update(self, Self(self.0.max(other.0)))
    }
}

impl Debug for Alignment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "align {}", 1_u64 << self.0)
    }
}

rules! {
    /// Deduces `align`, and raises the alignment of loads and stores.
    pub struct Align;
    given ir: Ir;
    include Propagate<alignment>;

    /// The pointer's alignment.
    pub lattice alignment(Val): Alignment;

    /// It is an `alloca`.
    known alignment[v] = Alignment(align) <-- alloca(v), if let Kind::Alloca { align, .. } = ir[v].kind;
    /// A use on every path requires it.
    known alignment[p] = Alignment(demand.align) <--
        parameter(_, _, p), need = demanded[p], if let Some(demand) = need.of(p);
    /// It is an offset from this pointer.
    alignment[v] := x.moved(distance) <--
        offset(v, base, step), let distance = step.constant as u64 | u64::from(step.stride), x = alignment[base];
}

impl ValueDomain for alignment {
    fn tracks(ty: Type) -> bool {
        ty.is_pointer()
    }

    fn of_constant(stated: &Constant, _: Type, ir: &Ir, _: &Options) -> Alignment {
        match *stated {
            Constant::Null => Alignment::bottom(),
            Constant::Address(symbol, offset, _) => Alignment(ir[symbol].align).moved(offset),
            Constant::Absolute(address) => Alignment::bottom().moved(address),
            _ => Alignment::top(),
        }
    }

    fn of_declared(_: Val, declared: &ValueAttributes, _: &Ir, _: &Options) -> Alignment {
        Alignment(declared.align)
    }

    fn accessed(value: &Alignment, align: u8, _: bool) -> Alignment {
        value.met(&Alignment(align))
    }
}

impl AbstractAttribute for Align {
    const NAME: &'static str = "align";
    const SUMMARY: &'static str = "the address is a multiple of a power of two";
    type Shown = alignment;

    fn manifest(facts: &Facts, edits: &mut Edits<'_>) {
        // LLVM's bitcode reader drops an alignment of 2^32.
        edits.annotate::<alignment>(|found| (!found.is_top()).then_some(Attribute::Align(found.0.min(31))));
        let (ir, alignment) = (facts.ir(), facts.cells::<alignment>());
        for &(value, function, pointer, _, access, at) in facts.rows::<memory_access>() {
            let found = alignment[pointer];
            if found.0 > access.align
                && !found.is_bottom()
                && !access.atomic
                && facts.is_live(at)
                && ir[function].editable
            {
                edits.push(Edit::Align(value, found.0));
            }
        }
    }

    fn checks(_: &Facts, checks: &mut Checks<'_>) {
        checks.values::<alignment>(|found, _| Some((Term::value() & ((1_i64 << found.0) - 1)).equals(0)));
    }
}
