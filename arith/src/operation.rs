//! The operations on scalars that Ascribe models.

/// A floating-point format whose values fit in 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum FloatFormat {
    /// IEEE binary16.
    Half,
    /// The upper half of a binary32.
    BFloat,
    /// IEEE binary32.
    Single,
    /// IEEE binary64.
    Double,
}

/// The type of an operand or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// An integer of this many bits.
    Int(u16),
    /// A floating-point number.
    Float(FloatFormat),
}

/// How `icmp` compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "named as in the LangRef")]
pub enum Predicate {
    Eq,
    Ne,
    Ugt,
    Uge,
    Ult,
    Ule,
    Sgt,
    Sge,
    Slt,
    Sle,
}

bitflags::bitflags! {
    /// The outcomes for which an `fcmp` is true. The bits are those of LLVM's predicate number.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct FloatPredicate: u8 {
        /// The operands are equal.
        const EQUAL = 1;
        /// The first is greater.
        const GREATER = 2;
        /// The first is less.
        const LESS = 4;
        /// One is a NaN.
        const UNORDERED = 8;
    }

    /// Promises on an instruction. A broken one makes the result poison.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        /// `nuw`.
        const NUW = 1;
        /// `nsw`, and the second operand of `llvm.abs`.
        const NSW = 1 << 1;
        /// `exact`.
        const EXACT = 1 << 2;
        /// `disjoint`.
        const DISJOINT = 1 << 3;
        /// `nneg`.
        const NNEG = 1 << 4;
        /// `samesign`.
        const SAMESIGN = 1 << 5;
        /// The second operand of `llvm.ctlz` and `llvm.cttz`.
        const NONZERO = 1 << 6;
        /// `nnan`.
        const NNAN = 1 << 7;
        /// `ninf`.
        const NINF = 1 << 8;
        /// Any of `nsz`, `arcp`, `contract`, `afn` and `reassoc`: not a promise, but leave to give another result.
        const RELAXED = 1 << 9;
    }
}

/// An instruction or intrinsic on scalars.
///
/// A `*.with.overflow` intrinsic is two operations: the plain one, and an `…Overflow` that gives the `i1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "named as in the LangRef")]
#[rustfmt::skip]
pub enum Op {
    Trunc, ZExt, SExt, Abs, CtPop, Ctlz, Cttz, BSwap, BitReverse,
    Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor, ICmp(Predicate),
    UMin, UMax, SMin, SMax, UCmp, SCmp, UAddSat, SAddSat, USubSat, SSubSat, UShlSat, SShlSat,
    UAddOverflow, SAddOverflow, USubOverflow, SSubOverflow, UMulOverflow, SMulOverflow,
    FShl, FShr,
    BitCast, FPTrunc, FPExt, FPToUI, FPToSI, UIToFP, SIToFP,
    FNeg, FAbs, Sqrt, Floor, Ceil, FTrunc, Round,
    FAdd, FSub, FMul, FDiv, FRem, FCmp(FloatPredicate), CopySign, MinNum, MaxNum,
}

/// An [`Op`] with its flags and types. All operands have one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    /// What is computed.
    pub op: Op,
    /// What is promised.
    pub flags: Flags,
    /// The type of each operand.
    pub input: Scalar,
    /// The type of the result.
    pub output: Scalar,
}
