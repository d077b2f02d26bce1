//! What is known of predicates and operations without looking at operands.

use std::cmp::Ordering;
use std::fmt;

use crate::{Flags, FloatPredicate, MAX_WIDTH, Op, Operation, Predicate, Scalar};

impl Predicate {
    /// The predicate that holds exactly when this one does not.
    #[must_use]
    pub fn inverse(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Ugt => Self::Ule,
            Self::Uge => Self::Ult,
            Self::Ult => Self::Uge,
            Self::Ule => Self::Ugt,
            Self::Sgt => Self::Sle,
            Self::Sge => Self::Slt,
            Self::Slt => Self::Sge,
            Self::Sle => Self::Sgt,
        }
    }

    /// The predicate that gives the same answer with the operands exchanged.
    #[must_use]
    pub fn swapped(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Ugt => Self::Ult,
            Self::Uge => Self::Ule,
            Self::Ult => Self::Ugt,
            Self::Ule => Self::Uge,
            Self::Sgt => Self::Slt,
            Self::Sge => Self::Sle,
            Self::Slt => Self::Sgt,
            Self::Sle => Self::Sge,
        }
    }

    /// Whether the operands are read as signed.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Sgt | Self::Sge | Self::Slt | Self::Sle)
    }

    /// The same comparison on unsigned operands.
    #[must_use]
    pub fn to_unsigned(self) -> Self {
        match self {
            Self::Sgt => Self::Ugt,
            Self::Sge => Self::Uge,
            Self::Slt => Self::Ult,
            Self::Sle => Self::Ule,
            _ => self,
        }
    }

    /// Whether the predicate holds of operands that are ordered so.
    #[inline]
    pub(crate) fn accepts(self, ordering: Ordering) -> bool {
        match self {
            Self::Eq => ordering.is_eq(),
            Self::Ne => ordering.is_ne(),
            Self::Ugt | Self::Sgt => ordering.is_gt(),
            Self::Uge | Self::Sge => ordering.is_ge(),
            Self::Ult | Self::Slt => ordering.is_lt(),
            Self::Ule | Self::Sle => ordering.is_le(),
        }
    }
}

impl fmt::Display for Predicate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Eq => "eq",
            Self::Ne => "ne",
            Self::Ugt => "ugt",
            Self::Uge => "uge",
            Self::Ult => "ult",
            Self::Ule => "ule",
            Self::Sgt => "sgt",
            Self::Sge => "sge",
            Self::Slt => "slt",
            Self::Sle => "sle",
        })
    }
}

impl Op {
    /// The number of operands. Those that are [`Flags`] here, such as the second of `llvm.abs`, do not count.
    #[inline]
    pub fn arity(self) -> usize {
        use Op::*;
        match self {
            Trunc | ZExt | SExt | Abs | CtPop | Ctlz | Cttz | BSwap | BitReverse => 1,
            BitCast | FPTrunc | FPExt | FPToUI | FPToSI | UIToFP | SIToFP => 1,
            FNeg | FAbs | Sqrt | Floor | Ceil | FTrunc | Round => 1,
            Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor | ICmp(_) => 2,
            UMin | UMax | SMin | SMax | UCmp | SCmp | UAddSat | SAddSat | USubSat | SSubSat | UShlSat | SShlSat => 2,
            UAddOverflow | SAddOverflow | USubOverflow | SSubOverflow | UMulOverflow | SMulOverflow => 2,
            FAdd | FSub | FMul | FDiv | FRem | FCmp(_) | CopySign | MinNum | MaxNum => 2,
            FShl | FShr => 3,
        }
    }

    /// Whether exchanging the two operands never changes the result.
    pub fn is_commutative(self) -> bool {
        use Op::*;
        match self {
            Add | Mul | And | Or | Xor | UMin | UMax | SMin | SMax | UAddSat | SAddSat => true,
            UAddOverflow | SAddOverflow | UMulOverflow | SMulOverflow | FAdd | FMul | MinNum | MaxNum => true,
            ICmp(predicate) => predicate == predicate.swapped(),
            FCmp(outcomes) => outcomes.contains(FloatPredicate::LESS) == outcomes.contains(FloatPredicate::GREATER),
            _ => false,
        }
    }

    /// Whether some operands make this undefined behaviour, so that it must not be speculated.
    pub fn may_trap(self) -> bool {
        matches!(self, Self::UDiv | Self::SDiv | Self::URem | Self::SRem)
    }

    /// LLVM's name: an instruction's opcode, or an intrinsic's name without `llvm.`.
    ///
    /// `llvm.trunc` is `ftrunc`, to tell it from the instruction.
    #[rustfmt::skip]
    pub fn name(self) -> &'static str {
        use Op::*;
        match self {
            Trunc => "trunc", ZExt => "zext", SExt => "sext", Abs => "abs",
            CtPop => "ctpop", Ctlz => "ctlz", Cttz => "cttz", BSwap => "bswap", BitReverse => "bitreverse",
            Add => "add", Sub => "sub", Mul => "mul", UDiv => "udiv", SDiv => "sdiv", URem => "urem", SRem => "srem",
            Shl => "shl", LShr => "lshr", AShr => "ashr", And => "and", Or => "or", Xor => "xor", ICmp(_) => "icmp",
            UMin => "umin", UMax => "umax", SMin => "smin", SMax => "smax", UCmp => "ucmp", SCmp => "scmp",
            UAddSat => "uadd.sat", SAddSat => "sadd.sat", USubSat => "usub.sat", SSubSat => "ssub.sat",
            UShlSat => "ushl.sat", SShlSat => "sshl.sat",
            UAddOverflow => "uadd.with.overflow", SAddOverflow => "sadd.with.overflow",
            USubOverflow => "usub.with.overflow", SSubOverflow => "ssub.with.overflow",
            UMulOverflow => "umul.with.overflow", SMulOverflow => "smul.with.overflow",
            FShl => "fshl", FShr => "fshr",
            BitCast => "bitcast", FPTrunc => "fptrunc", FPExt => "fpext",
            FPToUI => "fptoui", FPToSI => "fptosi", UIToFP => "uitofp", SIToFP => "sitofp",
            FNeg => "fneg", FAbs => "fabs", Sqrt => "sqrt",
            Floor => "floor", Ceil => "ceil", FTrunc => "ftrunc", Round => "round",
            FAdd => "fadd", FSub => "fsub", FMul => "fmul", FDiv => "fdiv", FRem => "frem", FCmp(_) => "fcmp",
            CopySign => "copysign", MinNum => "minnum", MaxNum => "maxnum",
        }
    }
}

impl Operation {
    /// Whether the result can be poison though no operand is. Undefined behaviour is [`Op::may_trap`] instead.
    pub fn may_create_poison(&self) -> bool {
        use Op::*;
        !self.flags.difference(Flags::RELAXED).is_empty()
            || matches!(self.op, Shl | LShr | AShr | UShlSat | SShlSat | FPToUI | FPToSI)
    }

    /// The operands' and the result's width, if this is valid IR from modelled integers to a modelled integer.
    #[inline]
    pub(crate) fn integer_widths(&self) -> Option<(u16, u16)> {
        use Op::*;
        let (Scalar::Int(input @ 1..=MAX_WIDTH), Scalar::Int(output @ 1..=MAX_WIDTH)) = (self.input, self.output)
        else {
            return None;
        };
        let valid = match self.op {
            Trunc => output < input,
            ZExt | SExt => output > input,
            BSwap => output == input && input % 16 == 0,
            UCmp | SCmp => output >= 2,
            ICmp(_) | UAddOverflow | SAddOverflow | USubOverflow | SSubOverflow | UMulOverflow | SMulOverflow => {
                output == 1
            }
            Abs | CtPop | Ctlz | Cttz | BitReverse | BitCast | FShl | FShr => output == input,
            Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor => output == input,
            UMin | UMax | SMin | SMax | UAddSat | SAddSat | USubSat | SSubSat | UShlSat | SShlSat => output == input,
            FPTrunc | FPExt | FPToUI | FPToSI | UIToFP | SIToFP | FNeg | FAbs | Sqrt | Floor | Ceil | FTrunc => false,
            Round | FAdd | FSub | FMul | FDiv | FRem | FCmp(_) | CopySign | MinNum | MaxNum => false,
        };
        valid.then_some((input, output))
    }
}
