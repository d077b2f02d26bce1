//! LLVM's scalar arithmetic at any width, concrete and abstract.
//!
//! An [`Operation`] is an instruction or intrinsic with its flags and types. It runs on three kinds of value:
//!
//! | Value | Describes | Run by |
//! |---|---|---|
//! | [`Number`] | one [`Int`] or [`Float`] | [`Operation::evaluate`] |
//! | [`Range`] | integers, by two intervals and known bits | [`Range::apply`] |
//! | [`FloatClasses`] | floats, by the classes of `nofpclass` | [`FloatClasses::apply`] |
//!
//! The last two are lattices whose bottom is poison, and every function from them to them is monotone.
//!
//! ```
//! use ascribe_arith::{Flags, Int, Op, Operation, Outcome, Range, Scalar};
//!
//! let add = Operation { op: Op::Add, flags: Flags::NSW, input: Scalar::Int(8), output: Scalar::Int(8) };
//! let hundred = Int::new(8, 100);
//! assert_eq!(add.evaluate(&[&hundred.clone().into(), &hundred.clone().into()]), Outcome::Poison);
//!
//! let small = Range::wrapped(&Int::new(8, 0), &Int::new(8, 50));
//! let sum = Range::apply(&add, &[&small, &Range::constant(&hundred)]);
//! assert_eq!(format!("{sum:?}"), "[100, 127]");
//! ```

mod arithmetic;
mod evaluate;
mod float;
mod float_classes;
mod int;
mod number;
mod operation;
mod properties;
mod range;
mod word;

pub use evaluate::Outcome;
pub use float::Float;
pub use float_classes::FloatClasses;
pub use int::{Int, MAX_WIDTH};
pub use number::Number;
pub use operation::{Flags, FloatFormat, FloatPredicate, Op, Operation, Predicate, Scalar};
pub use range::{Range, Thresholds};
