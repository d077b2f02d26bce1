//! Runs an operation on constants.

mod float;
pub(crate) mod integer;
mod partial;

use crate::word::{IntType, Word, with_word};
use crate::{Number, Operation};

/// What an operation gives on constants.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// This value, on every target.
    Value(Number),
    /// Poison, or immediate undefined behaviour.
    Poison,
    /// A value that depends on the target or the floating-point environment, or is not modelled.
    Unknown,
}

impl Operation {
    /// The result on constant operands. Operands of the wrong number or type give [`Outcome::Unknown`].
    pub fn evaluate(&self, operands: &[&Number]) -> Outcome {
        if operands.len() != self.op.arity() || operands.iter().any(|operand| operand.scalar() != self.input) {
            return Outcome::Unknown;
        }
        let Some((input, output)) = self.integer_widths() else {
            return float::evaluate(self, operands);
        };
        with_word!(input.max(output), W => {
            let word = |index: usize| operands.get(index).and_then(|n| n.as_int()).map_or(W::small(0), W::from_int);
            integer::evaluate(self, &IntType::new(input), &IntType::new(output), [&word(0), &word(1), &word(2)])
                .map_or(Outcome::Poison, |result| Outcome::Value(result.to_int(output).into()))
        })
    }
}
