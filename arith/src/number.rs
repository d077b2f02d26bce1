//! A scalar constant of either kind.

use std::fmt;

use crate::{Float, Int, Scalar};

/// An integer or floating-point constant.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Number {
    /// An integer.
    Int(Int),
    /// A floating-point number.
    Float(Float),
}

impl Number {
    /// The integer, if this is one.
    #[inline]
    pub fn as_int(&self) -> Option<&Int> {
        match self {
            Self::Int(int) => Some(int),
            Self::Float(_) => None,
        }
    }

    /// The floating-point number, if this is one.
    #[inline]
    pub fn as_float(&self) -> Option<&Float> {
        match self {
            Self::Int(_) => None,
            Self::Float(float) => Some(float),
        }
    }

    /// The type.
    #[inline]
    pub fn scalar(&self) -> Scalar {
        match self {
            Self::Int(int) => Scalar::Int(int.width()),
            Self::Float(float) => Scalar::Float(float.format()),
        }
    }
}

impl From<Int> for Number {
    fn from(int: Int) -> Self {
        Self::Int(int)
    }
}

impl From<Float> for Number {
    fn from(float: Float) -> Self {
        Self::Float(float)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(int) => int.fmt(f),
            Self::Float(float) => float.fmt(f),
        }
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
