//! Values and instructions.

use ascribe_arith::{FloatFormat, Number, Operation, Predicate, Scalar};

use super::{Block, Call, Func, Part, Point, Span, Symbol, Val};

/// A value's type, as far as analyses tell types apart. Two are equal exactly if LLVM's are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// No value.
    Void,
    /// An integer of this many bits, at most [`MAX_WIDTH`](ascribe_arith::MAX_WIDTH).
    Int(u16),
    /// A float of at most 64 bits.
    Float(FloatFormat),
    /// A pointer into this address space.
    Pointer(u32),
    /// A vector, an aggregate, or a wider number.
    Other(Pooled),
    /// A token, a label, metadata or a target's type: no data, and it takes no attributes.
    Special(Pooled),
}

impl Type {
    /// The type of a number.
    pub fn of(number: &Number) -> Self {
        match number {
            Number::Int(int) => Self::Int(int.width()),
            Number::Float(float) => Self::Float(float.format()),
        }
    }

    /// The width of an integer.
    #[inline]
    pub fn width(self) -> Option<u16> {
        if let Self::Int(width) = self { Some(width) } else { None }
    }

    /// Whether this is an integer.
    #[inline]
    pub fn is_int(self) -> bool {
        matches!(self, Self::Int(_))
    }

    /// Whether this is a float.
    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }

    /// Whether this is a pointer.
    #[inline]
    pub fn is_pointer(self) -> bool {
        matches!(self, Self::Pointer(_))
    }

    /// Whether this is an integer, a float or a pointer.
    #[inline]
    pub fn is_scalar(self) -> bool {
        matches!(self, Self::Int(_) | Self::Float(_) | Self::Pointer(_))
    }

    /// Whether values of this type are ordinary data.
    #[inline]
    pub fn is_data(self) -> bool {
        !matches!(self, Self::Void | Self::Special(_))
    }

    pub(crate) fn scalar(self) -> Option<Scalar> {
        match self {
            Self::Int(width) => Some(Scalar::Int(width)),
            Self::Float(format) => Some(Scalar::Float(format)),
            _ => None,
        }
    }
}

/// A reference to details that the methods of [`Ir`](super::Ir) look up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pooled(pub(crate) u32);

/// What a constant is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Constant {
    /// An integer or a float.
    Number(Number),
    /// The null pointer.
    Null,
    /// So many bytes into a symbol, at most to its end. The value is the constant that spells it in the IR.
    Address(Symbol, u64, Val),
    /// An integer other than zero, cast to a pointer.
    Absolute(u64),
    /// `undef`.
    Undef,
    /// `poison`.
    Poison,
    /// Something else that has no undefined bit.
    Defined,
    /// Something else.
    Unknown,
}

/// One row of the table of values.
#[derive(Clone, Debug)]
#[non_exhaustive]
// Rules wait more for these than for anything else, so each has one line of the cache.
#[repr(align(64))]
pub struct Value {
    /// What it is or does.
    pub kind: Kind,
    /// Its type.
    pub ty: Type,
    /// The point that an instruction belongs to; for an argument, the function's entry.
    pub at: Point,
    /// An instruction's block; for an argument, the entry block. Meaningless for constants and declarations.
    pub block: Block,
    /// [`NO_FUNCTION`](super::NO_FUNCTION) for a constant, since an `Option` would not fit.
    pub(super) function: Func,
    pub(crate) original: Val,
    pub(crate) operands: Span,
    pub(crate) attributes: u32,
    pub(crate) forbidden: crate::Change,
    pub(crate) conversion: Option<Conversion>,
}

/// What a [`Kind::Pure`] instruction does with its operands. Casts may be of vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Conversion {
    /// `ptrtoint` or `ptrtoaddr`.
    PointerToInt,
    /// `inttoptr`.
    IntToPointer,
    /// `addrspacecast`.
    AddressSpace,
    /// `insertvalue`.
    Insert,
    /// `extractvalue`.
    Extract,
}

/// What a value is or does. Operands are in LLVM's order.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Kind {
    /// See [`Ir::constant`](super::Ir::constant).
    Constant(Pooled),
    /// A parameter, counted from zero.
    Argument(u32),
    /// All that a function returns. Only in the facts.
    Returned,
    /// Its operand, where a [condition](super::Ir::condition) holds. Only in the facts.
    Copy(Pooled),
    /// A phi of copies. Only in the facts.
    Merge(Pooled),
    /// Its operand as a call passes it, under attributes of the call's own. Only in the facts.
    Passed(Call, u32),
    /// What a load finds in memory, before its metadata applies. Only in the facts.
    Contents,
    /// One scalar of its operand, a small aggregate. See [`Ir::parts`](super::Ir::parts). Only in the facts.
    Part(Part),

    /// Arithmetic on scalars, by an instruction or an intrinsic.
    Compute(Operation),
    /// `icmp` on pointers.
    ComparePointers(Predicate),
    /// `llvm.expect`: its first operand.
    Identity,
    /// See [`Ir::incoming`](super::Ir::incoming).
    Phi(Pooled),
    /// `select` with one condition for the whole value, and the first of its [three points](super::Ir::arms).
    Select(Pooled),
    /// `freeze`.
    Freeze,
    /// `getelementptr` on one pointer.
    Offset(Offset),
    /// Any other instruction that only computes a value.
    Pure {
        /// Whether it can make poison from defined operands.
        may_poison: bool,
        /// Whether it can be undefined behaviour, as a division of vectors can.
        may_trap: bool,
    },

    /// `alloca`.
    Alloca {
        /// In bytes; zero if that is not constant.
        size: u64,
        /// The alignment's logarithm.
        align: u8,
    },
    /// `load`, and its [`Contents`](Self::Contents) if it is of a scalar.
    Load(Access, Option<Val>),
    /// `store` of the first operand through the second.
    Store(Access),
    /// `atomicrmw` or `cmpxchg` through the first operand.
    Update(Access),
    /// `fence`.
    Fence {
        /// Whether it orders against other threads, not only against signal handlers.
        synchronizes: bool,
    },
    /// `llvm.lifetime.start` or `llvm.lifetime.end`.
    Lifetime {
        /// Which of the two.
        starts: bool,
    },
    /// `llvm.assume` of the first operand. Further operands are those of its bundles.
    Assume(Option<Assumption>),
    /// A call, an invoke or a `callbr`.
    Call(Call),

    /// `ret`.
    Return,
    /// `br`; with an operand, the first edge is taken if that is true.
    Branch,
    /// `switch`; the first edge is the default. See [`Ir::cases`](super::Ir::cases).
    Switch(Pooled),
    /// `indirectbr`.
    IndirectBranch,
    /// `unreachable`.
    Unreachable,
    /// `resume`.
    Resume,
    /// `landingpad`.
    LandingPad {
        /// Whether no exception gets past it.
        catches_all: bool,
    },
    /// Anything else, which may have any effect: funclets, `va_arg`.
    Opaque,
    /// An instruction that no path from the entry reaches. It has no operands and appears in no relation.
    Unreached,
}

impl Kind {
    /// Whether an instruction of this kind can go when its result is not used.
    #[inline]
    pub fn is_removable(self) -> bool {
        match self {
            Self::Compute(_) | Self::ComparePointers(_) | Self::Identity | Self::Phi(_) | Self::Select(_) => true,
            Self::Freeze | Self::Offset(_) | Self::Pure { .. } | Self::Alloca { .. } => true,
            Self::Load(access, _) => access.is_plain(),
            _ => false,
        }
    }
}

/// What the first bundle of an `llvm.assume` says of its pointer, the call's second operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Assumption {
    /// It is not null.
    NonNull,
    /// It has the alignment with this logarithm.
    Aligned(u8),
}

/// How a `getelementptr` moves its first operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Offset {
    /// The sum of the constant indices, in bytes.
    pub constant: i64,
    /// The other indices add a multiple of this; zero if there are none.
    pub stride: u32,
    /// If exactly one index is not constant and `stride` is its scale, its position among the operands; else zero.
    pub index: u8,
    /// `inbounds`.
    pub in_bounds: bool,
    /// Whether it has any flag, and so can make poison.
    pub may_poison: bool,
    /// `nuw`.
    pub no_unsigned_wrap: bool,
}

impl Offset {
    /// The whole distance, if it is constant.
    #[inline]
    pub fn fixed(self) -> Option<i64> {
        (self.stride == 0).then_some(self.constant)
    }
}

/// Where a pointer comes from. See [`Ir::base`](super::Ir::base).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Base {
    /// The pointer that it is derived from.
    pub pointer: Val,
    /// The distance in bytes, if constant.
    pub offset: Option<i64>,
    /// Whether every step is `inbounds`.
    pub in_bounds: bool,
}

impl Base {
    pub(super) const DEPTH: usize = 16;
}

/// How strongly an access is ordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Ordering {
    /// Not atomic, or `unordered`.
    Unordered,
    /// `monotonic`.
    Monotonic,
    /// Acquire, release or both.
    Synchronizing,
}

/// A load, a store or an atomic update.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Access {
    /// In bytes; zero if that is not constant.
    pub size: u32,
    /// The alignment's logarithm.
    pub align: u8,
    /// `volatile`.
    pub volatile: bool,
    /// Whether it is atomic at all.
    pub atomic: bool,
    /// Its ordering.
    pub ordering: Ordering,
}

impl Access {
    /// Whether it is neither volatile nor ordered.
    #[inline]
    pub fn is_plain(self) -> bool {
        !self.volatile && self.ordering == Ordering::Unordered
    }
}

/// What is known of a [copy](Kind::Copy).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Condition {
    /// It compares so with this value.
    Compare(Predicate, Val),
    /// It is the first operand of this instruction, whose result is the given copy. A second operand is a constant.
    OperandOf(Val, Val),
    /// The program would have been undefined if this pointer were not well defined, were not aligned as this
    /// logarithm says or, with `nonnull`, were null.
    Accessed {
        /// The alignment's logarithm.
        align: u8,
        /// Whether null is ruled out.
        nonnull: bool,
    },
}
