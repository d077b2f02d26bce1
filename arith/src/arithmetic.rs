//! The operations that can overflow, as a calculation on mathematical integers and a way to make it fit.

use crate::Op;
use crate::word::Exact;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Sub,
    Mul,
    Shl,
}

/// What becomes of a result that does not fit its type.
#[derive(Clone, Copy)]
pub(crate) enum Overflow {
    /// It wraps, or is poison under `nuw` or `nsw`.
    Wrap,
    /// It becomes the nearest limit.
    Saturate { signed: bool },
    /// The operation only says whether that happened.
    Report { signed: bool },
}

impl Arithmetic {
    #[inline]
    pub fn of(op: Op) -> Option<(Self, Overflow)> {
        use Overflow::{Report, Saturate, Wrap};
        Some(match op {
            Op::Add => (Self::Add, Wrap),
            Op::Sub => (Self::Sub, Wrap),
            Op::Mul => (Self::Mul, Wrap),
            Op::Shl => (Self::Shl, Wrap),
            Op::UAddSat | Op::SAddSat => (Self::Add, Saturate { signed: op == Op::SAddSat }),
            Op::USubSat | Op::SSubSat => (Self::Sub, Saturate { signed: op == Op::SSubSat }),
            Op::UShlSat | Op::SShlSat => (Self::Shl, Saturate { signed: op == Op::SShlSat }),
            Op::UAddOverflow | Op::SAddOverflow => (Self::Add, Report { signed: op == Op::SAddOverflow }),
            Op::USubOverflow | Op::SSubOverflow => (Self::Sub, Report { signed: op == Op::SSubOverflow }),
            Op::UMulOverflow | Op::SMulOverflow => (Self::Mul, Report { signed: op == Op::SMulOverflow }),
            _ => return None,
        })
    }

    /// The result without overflow. A shift amount must be below the width.
    #[inline]
    pub fn exact<E: Exact>(self, a: &E, b: &E) -> E {
        match self {
            Self::Add => a.clone() + b.clone(),
            Self::Sub => a.clone() - b.clone(),
            Self::Mul => a.product(b),
            Self::Shl => a.clone() << b.to_u32().expect("the shift amount is below the width"),
        }
    }
}
