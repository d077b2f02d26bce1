//! The kinds of statement, and how often each is chosen.

use super::builder::Builder;

type Statement = fn(&mut Builder);

const STATEMENTS: &[(u32, Statement)] = &[
    (10, |b| b.arithmetic()),
    (3, |b| b.division()),
    (5, |b| b.intrinsic()),
    (2, |b| b.overflow_intrinsic()),
    (3, |b| b.cast()),
    (5, |b| b.selection()),
    (3, |b| b.opaque_input()),
    (3, |b| b.float_operation()),
    (4, |b| b.flags_that_hold()),
    (3, |b| b.unselected_poison()),
    (2, |b| b.freeze()),
    (2, |b| b.unobserved_undef()),
    (3, |b| b.assumption()),
    (12, |b| b.if_statement()),
    (3, |b| b.short_circuit()),
    (2, |b| b.guarded_operation()),
    (3, |b| b.switch_statement()),
    (2, |b| b.early_return()),
    (5, |b| b.counted_loop()),
    (1, |b| b.irreducible_loop()),
    (10, |b| b.memory_access()),
    (4, |b| b.global_variable()),
    (3, |b| b.derived_pointer()),
    (3, |b| b.escape()),
    (2, |b| b.pointer_comparison()),
    (5, |b| b.temporary_object()),
    (4, |b| b.travelling_pointer()),
    (3, |b| b.reloaded_condition()),
    (4, |b| b.related_guards()),
    (3, |b| b.related_counters()),
    (10, |b| b.call_statement()),
];

/// A weight for each kind, with about a third left out and a few made common.
pub fn random_weights(rng: &mut fastrand::Rng) -> Vec<u32> {
    let mut weights: Vec<_> =
        STATEMENTS.iter().map(|(weight, _)| weight * [0, 0, 1, 1, 1, 4][rng.usize(..6)]).collect();
    weights[0] += 1;
    weights
}

impl Builder<'_> {
    /// Writes up to `most` statements, while the budget lasts.
    pub fn statements(&mut self, most: u32) {
        for _ in 0..most {
            if self.budget == 0 {
                return;
            }
            self.budget -= 1;
            self.cost += self.repeats;
            let mut ticket = self.program.below(self.program.weights.iter().sum());
            let mut kind = 0;
            while ticket >= self.program.weights[kind] {
                ticket -= self.program.weights[kind];
                kind += 1;
            }
            STATEMENTS[kind].1(self);
        }
    }

    /// The body of an arm or a loop, which may be empty.
    pub fn few_statements(&mut self) {
        let count = self.program.below(3);
        self.statements(count);
    }
}
