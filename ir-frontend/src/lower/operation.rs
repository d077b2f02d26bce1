//! Which instructions and intrinsics are arithmetic.

use ascribe_arith::{Flags, FloatPredicate, Op, Predicate};

use crate::llvm::codes::{fast_math, opcode};
use crate::{Intrinsic, llvm};

/// How a call of an intrinsic is lowered.
#[derive(Clone, Copy)]
pub(super) enum Builtin {
    /// With the flag that a last `i1 true` sets.
    Compute(Op, Flags),
    /// The wrapping operation and its overflow test.
    WithOverflow(Op, Op),
    Identity,
    Assume,
    Lifetime {
        starts: bool,
    },
    Call(Intrinsic),
}

impl Builtin {
    pub fn as_call(self) -> Intrinsic {
        if let Self::Call(intrinsic) = self { intrinsic } else { Intrinsic::Other }
    }
}

pub(super) fn builtin(name: &str) -> Builtin {
    let plain = |op| Builtin::Compute(op, Flags::empty());
    match name.split('.').skip(1).collect::<Vec<_>>()[..] {
        ["abs", _] => Builtin::Compute(Op::Abs, Flags::NSW),
        ["ctlz", _] => Builtin::Compute(Op::Ctlz, Flags::NONZERO),
        ["cttz", _] => Builtin::Compute(Op::Cttz, Flags::NONZERO),
        ["ctpop", _] => plain(Op::CtPop),
        ["bswap", _] => plain(Op::BSwap),
        ["bitreverse", _] => plain(Op::BitReverse),
        ["umin", _] => plain(Op::UMin),
        ["umax", _] => plain(Op::UMax),
        ["smin", _] => plain(Op::SMin),
        ["smax", _] => plain(Op::SMax),
        ["ucmp", _, _] => plain(Op::UCmp),
        ["scmp", _, _] => plain(Op::SCmp),
        ["fshl", _] => plain(Op::FShl),
        ["fshr", _] => plain(Op::FShr),
        ["uadd", "sat", _] => plain(Op::UAddSat),
        ["sadd", "sat", _] => plain(Op::SAddSat),
        ["usub", "sat", _] => plain(Op::USubSat),
        ["ssub", "sat", _] => plain(Op::SSubSat),
        ["ushl", "sat", _] => plain(Op::UShlSat),
        ["sshl", "sat", _] => plain(Op::SShlSat),
        ["uadd", "with", "overflow", _] => Builtin::WithOverflow(Op::Add, Op::UAddOverflow),
        ["sadd", "with", "overflow", _] => Builtin::WithOverflow(Op::Add, Op::SAddOverflow),
        ["usub", "with", "overflow", _] => Builtin::WithOverflow(Op::Sub, Op::USubOverflow),
        ["ssub", "with", "overflow", _] => Builtin::WithOverflow(Op::Sub, Op::SSubOverflow),
        ["umul", "with", "overflow", _] => Builtin::WithOverflow(Op::Mul, Op::UMulOverflow),
        ["smul", "with", "overflow", _] => Builtin::WithOverflow(Op::Mul, Op::SMulOverflow),
        ["fabs", _] => plain(Op::FAbs),
        ["sqrt", _] => plain(Op::Sqrt),
        ["floor", _] => plain(Op::Floor),
        ["ceil", _] => plain(Op::Ceil),
        ["trunc", _] => plain(Op::FTrunc),
        ["round", _] => plain(Op::Round),
        ["copysign", _] => plain(Op::CopySign),
        ["minnum", _] => plain(Op::MinNum),
        ["maxnum", _] => plain(Op::MaxNum),
        ["expect", ..] => Builtin::Identity,
        ["assume"] => Builtin::Assume,
        ["lifetime", which, ..] => Builtin::Lifetime { starts: which == "start" },
        ["memcpy" | "memmove", _, _, _] | ["memcpy", "inline", ..] => Builtin::Call(Intrinsic::MemCopy),
        ["memset", _, _] | ["memset", "inline", ..] => Builtin::Call(Intrinsic::MemSet),
        _ => Builtin::Call(Intrinsic::Other),
    }
}

pub(super) fn predicate(comparison: llvm::Value) -> Predicate {
    llvm::codes::to_predicate(llvm::int_predicate(comparison))
}

/// The operation of an instruction and its flags, whatever its types.
pub(super) fn arithmetic(instruction: llvm::Value, code: u32) -> Option<(Op, Flags)> {
    let flag = |read: fn(llvm::Value) -> i32, flag| if read(instruction) != 0 { flag } else { Flags::empty() };
    let wrapping = |op| (op, flag(llvm::nuw, Flags::NUW) | flag(llvm::nsw, Flags::NSW));
    let exact = |op| (op, flag(llvm::exact, Flags::EXACT));
    let plain = |op| (op, Flags::empty());
    let float = |op| (op, float_flags(instruction));
    Some(match code {
        opcode::ADD => wrapping(Op::Add),
        opcode::SUB => wrapping(Op::Sub),
        opcode::MUL => wrapping(Op::Mul),
        opcode::SHL => wrapping(Op::Shl),
        opcode::TRUNC => wrapping(Op::Trunc),
        opcode::UDIV => exact(Op::UDiv),
        opcode::SDIV => exact(Op::SDiv),
        opcode::LSHR => exact(Op::LShr),
        opcode::ASHR => exact(Op::AShr),
        opcode::UREM => plain(Op::URem),
        opcode::SREM => plain(Op::SRem),
        opcode::AND => plain(Op::And),
        opcode::XOR => plain(Op::Xor),
        opcode::OR => (Op::Or, flag(llvm::disjoint, Flags::DISJOINT)),
        opcode::ICMP => (Op::ICmp(predicate(instruction)), flag(llvm::same_sign, Flags::SAMESIGN)),
        opcode::ZEXT => (Op::ZExt, flag(llvm::nneg, Flags::NNEG)),
        opcode::UI_TO_FP => (Op::UIToFP, flag(llvm::nneg, Flags::NNEG)),
        opcode::SEXT => plain(Op::SExt),
        opcode::BIT_CAST => plain(Op::BitCast),
        opcode::FP_TO_UI => plain(Op::FPToUI),
        opcode::FP_TO_SI => plain(Op::FPToSI),
        opcode::SI_TO_FP => plain(Op::SIToFP),
        opcode::FP_TRUNC => float(Op::FPTrunc),
        opcode::FP_EXT => float(Op::FPExt),
        opcode::FNEG => float(Op::FNeg),
        opcode::FADD => float(Op::FAdd),
        opcode::FSUB => float(Op::FSub),
        opcode::FMUL => float(Op::FMul),
        opcode::FDIV => float(Op::FDiv),
        opcode::FREM => float(Op::FRem),
        opcode::FCMP => float(Op::FCmp(FloatPredicate::from_bits_retain(llvm::float_predicate(instruction) as u8))),
        _ => return None,
    })
}

pub(super) fn float_flags(instruction: llvm::Value) -> Flags {
    let stated = if llvm::has_fast_math(instruction) != 0 { llvm::fast_math(instruction) } else { 0 };
    let others = !(fast_math::NO_NANS | fast_math::NO_INFS);
    let meanings = [(fast_math::NO_NANS, Flags::NNAN), (fast_math::NO_INFS, Flags::NINF), (others, Flags::RELAXED)];
    meanings.into_iter().filter(|(bits, _)| stated & bits != 0).map(|(_, flag)| flag).collect()
}
