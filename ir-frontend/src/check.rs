//! Run-time checks, as data.

use std::ops;

use ascribe_arith::{Int, Op, Predicate};

use crate::{Func, Ir, Kind, ReadWrite, Symbol, Val};

/// An integer that is computed at run time from the value being checked. As a condition, it holds unless it is zero.
///
/// A pointer counts as its 64-bit address and a float as its bits. The right side of an operation is truncated or
/// sign-extended to the width of the left, and arithmetic wraps.
///
/// ```
/// use ascribe_ir::Term;
///
/// let is_odd = (Term::value() & 1).equals(1);
/// let is_digit_or_even = Term::any([Term::value().urem(10).equals(Term::value()), is_odd.equals(0)]);
/// ```
#[derive(Clone, Debug)]
pub struct Term(pub(crate) Node);

#[derive(Clone, Debug)]
pub(crate) enum Node {
    Checked,
    Value(Val),
    Int(Int),
    Binary(Op, Box<[Term; 2]>),
    Remainder { dividend: Box<Term>, divisor: u32, signed: bool },
    Any(Vec<Term>),
    All(Vec<Term>),
}

impl Term {
    /// The value being checked.
    pub fn value() -> Self {
        Self(Node::Checked)
    }

    /// Whether any of these holds.
    pub fn any(conditions: impl IntoIterator<Item = Self>) -> Self {
        Self(Node::Any(conditions.into_iter().collect()))
    }

    /// Whether all of these hold.
    pub fn all(conditions: impl IntoIterator<Item = Self>) -> Self {
        Self(Node::All(conditions.into_iter().collect()))
    }

    /// Whether it compares so with another.
    #[must_use]
    pub fn compare(self, predicate: Predicate, other: impl Into<Self>) -> Self {
        self.binary(Op::ICmp(predicate), other)
    }

    /// Whether it is equal to another.
    #[must_use]
    pub fn equals(self, other: impl Into<Self>) -> Self {
        self.compare(Predicate::Eq, other)
    }

    /// Whether it is from `first` up to and including `last`, wrapping.
    #[must_use]
    pub fn within(self, first: &Int, last: &Int) -> Self {
        (self - first.clone()).compare(Predicate::Ule, last.wrapping_sub(first))
    }

    /// The remainder as an unsigned number, at least 64 bits wide. Dividing by zero leaves all of it.
    #[must_use]
    pub fn urem(self, divisor: u32) -> Self {
        Self(Node::Remainder { dividend: Box::new(self), divisor, signed: false })
    }

    /// As [`urem`](Self::urem), but of the signed number, and never negative.
    #[must_use]
    pub fn modulo(self, divisor: u32) -> Self {
        let remainder = |dividend| Self(Node::Remainder { dividend: Box::new(dividend), divisor, signed: true });
        remainder(remainder(self) + i64::from(divisor))
    }

    fn binary(self, op: Op, other: impl Into<Self>) -> Self {
        Self(Node::Binary(op, Box::new([self, other.into()])))
    }

    /// Whether every other value that it names passes a test.
    pub(crate) fn names_only(&self, fits: &impl Fn(Val) -> bool) -> bool {
        match &self.0 {
            Node::Checked | Node::Int(_) => true,
            Node::Value(value) => fits(*value),
            Node::Binary(_, sides) => sides.iter().all(|side| side.names_only(fits)),
            Node::Remainder { dividend, .. } => dividend.names_only(fits),
            Node::Any(terms) | Node::All(terms) => terms.iter().all(|term| term.names_only(fits)),
        }
    }
}

impl From<Int> for Term {
    fn from(int: Int) -> Self {
        Self(Node::Int(int))
    }
}

impl From<i64> for Term {
    fn from(int: i64) -> Self {
        Int::from_i64(64, int).into()
    }
}

/// A scalar constant, or a scalar that is defined wherever the checked value is.
impl From<Val> for Term {
    fn from(value: Val) -> Self {
        Self(Node::Value(value))
    }
}

macro_rules! operators {
    ($($name:ident::$method:ident = $op:ident),*) => {$(
        impl<T: Into<Term>> ops::$name<T> for Term {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(Op::$op, other)
            }
        }
    )*};
}
operators!(
    Add::add = Add,
    Sub::sub = Sub,
    Mul::mul = Mul,
    BitAnd::bitand = And,
    BitOr::bitor = Or,
    BitXor::bitxor = Xor
);

/// One place where a fact is watched.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub enum Probe {
    /// Just before an instruction, a condition holds of a value.
    Holds { before: Val, value: Val, condition: Term },
    /// An instruction is never reached.
    Never(Val),
    /// No exception leaves a function.
    NoUnwind(Func),
    /// A function is not entered while it is running.
    NoReentry(Func),
    /// Objects and accesses keep to a claim.
    Memory(MemoryClaim),
}

/// What is checked against a shadow of the live objects. A parameter is a pointer in the first address space.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub enum MemoryClaim {
    /// A call touches its arguments' objects, and any others that are older than it, only in these ways.
    Touches { function: Func, arguments: ReadWrite, others: ReadWrite },
    /// Nothing writes a variable.
    Unwritten(Symbol),
    /// No copy of a parameter outlives the call, unless as the result.
    NotKept { parameter: Val, may_return: bool },
    /// What is written during a call is accessed either through this parameter or not.
    Unshared(Val),
    /// So many bytes of one object lie behind a parameter on entry and, if it lasts, throughout the call.
    Spans { parameter: Val, bytes: u64, lasts: bool },
}

impl MemoryClaim {
    /// The function whose calls it is about.
    pub fn function(&self, ir: &Ir) -> Option<Func> {
        match *self {
            Self::Touches { function, .. } => Some(function),
            Self::NotKept { parameter, .. } | Self::Unshared(parameter) | Self::Spans { parameter, .. } => {
                ir.function_of(parameter)
            }
            Self::Unwritten(_) => None,
        }
    }
}

impl Ir {
    /// Whether calls may be added to a function. One in a funclet has to name that, or code generation drops it.
    #[doc(hidden)]
    pub fn takes_checks(&self, function: Func) -> bool {
        let is_landing_pad = |value: Val| matches!(self[value].kind, Kind::LandingPad { .. });
        let ends = self[function].blocks().map(|block| self[self[block].terminator()].kind);
        let mut unwinds = ends.filter_map(|kind| if let Kind::Call(call) = kind { self[call].unwind } else { None });
        self[function].editable && unwinds.all(|edge| self[self[edge].to].instructions().any(is_landing_pad))
    }
}
