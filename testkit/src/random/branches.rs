//! Diamonds, triangles and switches.

use super::builder::Builder;
use super::types::{BOOL, Value};

impl Builder<'_> {
    pub fn if_statement(&mut self) {
        let condition = self.condition();
        self.branch_on(&condition);
    }

    fn branch_on(&mut self, condition: &Value) {
        let mut join = self.plan_random_join();
        let mut targets = [self.fresh("then"), self.fresh("else")];
        if self.program.chance(40) {
            targets[self.program.below(2) as usize] = join.label.clone();
            self.arrive_with(&mut join, &[]);
        }
        self.branch(condition, &targets[0], &targets[1]);
        for target in &targets {
            if *target != join.label {
                self.start_block(target);
                self.arm(&mut join, Self::refined_statements);
            }
        }
        self.continue_at(join);
        if self.program.chance(20) {
            self.bind(condition.clone());
        }
    }

    /// The body of an arm. It often uses the value that the branch has just told something about.
    fn refined_statements(&mut self) {
        if let Some(subject) = self.subject_in_scope().filter(|_| self.program.chance(50)) {
            let value = if self.program.chance(50) { self.derive(&subject) } else { subject };
            self.bind(value);
        }
        self.few_statements();
    }

    /// Runs `body` if the condition holds.
    pub fn only_if(&mut self, condition: &Value, body: impl FnOnce(&mut Self)) {
        let (mut join, then) = (self.plan_random_join(), self.fresh("then"));
        self.arrive_with(&mut join, &[]);
        self.branch(condition, &then, &join.label);
        self.start_block(&then);
        self.arm(&mut join, body);
        self.continue_at(join);
    }

    /// Runs `leave`, which must end its block, if the condition holds.
    pub fn leave_if(&mut self, condition: &Value, leave: impl FnOnce(&mut Self)) {
        let (leaving, staying) = (self.fresh("leave"), self.fresh("stay"));
        let (sum, scope) = (self.sum.clone(), self.scope.len());
        self.branch(condition, &leaving, &staying);
        self.start_block(&leaving);
        leave(self);
        self.scope.truncate(scope);
        self.sum = sum;
        self.start_block(&staying);
    }

    /// `if (a || b)` as two branches, so that facts from different conditions meet in one block.
    pub fn short_circuit(&mut self) {
        let (mut either, mut end) = (self.plan_random_join(), self.plan_random_join());
        let (first, second_test) = (self.condition(), self.fresh("otherwise"));
        self.arrive_with(&mut either, &[]);
        self.branch(&first, &either.label, &second_test);
        self.start_block(&second_test);
        let second = self.condition();
        self.arrive_with(&mut either, &[]);
        self.arrive_with(&mut end, &[]);
        self.branch(&second, &either.label, &end.label);
        let phis = self.finish_join(either);
        self.arm(&mut end, |b| {
            b.use_phis(phis);
            b.refined_statements();
        });
        self.continue_at(end);
    }

    /// An operation that is defined only because of the branch before it.
    pub fn guarded_operation(&mut self) {
        let tested = self.pick_subject();
        let (ty, other) = (tested.ty, self.pick_or_constant(tested.ty));
        let (predicate, bound, operation) = self.program.choose(&[
            ("ne", Value::int(ty, 0), "udiv"),
            ("ne", Value::int(ty, 0), "urem"),
            ("sgt", Value::int(ty, 0), "sdiv"),
            ("ult", Value::int(ty, ty.width().into()), "shl"),
            ("ule", other.clone(), "sub nuw"),
        ]);
        let is_defined = self.compare(predicate, &tested, &bound);
        self.only_if(&is_defined, |b| {
            let result = b.binary(operation, &other, &tested);
            b.bind(result);
        });
    }

    /// Branches or switches on a chain of casts, comparisons and arithmetic that starts at `value`.
    pub fn branch_on_chain(&mut self, mut value: Value) {
        for _ in 0..self.program.below(4) {
            value = if value.ty != BOOL && self.program.chance(40) {
                let bound = self.program.constant(value.ty);
                self.compare_somehow(&value, &bound)
            } else {
                self.derive(&value)
            };
        }
        let condition = match self.program.below(5) {
            _ if value.ty == BOOL => value,
            0 => return self.switch_on(value),
            1 => self.resize(&value, BOOL),
            _ => {
                let bound = self.program.constant(value.ty);
                self.compare_somehow(&value, &bound)
            }
        };
        self.branch_on(&condition);
    }

    pub fn switch_statement(&mut self) {
        let value = self.pick_subject();
        self.switch_on(value);
    }

    fn switch_on(&mut self, mut value: Value) {
        let (ty, exhaustive) = (value.ty, self.program.chance(25));
        let mut cases: Vec<u128> = (0..4).collect();
        if exhaustive {
            value = self.binary_with("and", &value, 3);
        } else {
            cases = (0..2 + self.program.below(4)).map(|_| self.program.bits(ty.width())).collect();
            cases.sort_unstable();
            cases.dedup();
        }
        let mut join = self.plan_random_join();
        let mut options: Vec<_> = (0..2 + self.program.below(2)).map(|_| self.fresh("case")).collect();
        options.push(join.label.clone());
        let mut targets: Vec<_> = cases.iter().map(|_| self.program.choose(&options)).collect();
        let table =
            cases.iter().zip(&targets).map(|(&case, target)| format!(" {}, label %{target}", Value::int(ty, case)));
        let table: String = table.collect();
        let default = if exhaustive { self.fresh("never") } else { self.program.choose(&options) };
        targets.push(default.clone());

        for direct_edge in 0..targets.iter().filter(|target| **target == join.label).count() {
            if direct_edge == 0 { self.arrive_with(&mut join, &[]) } else { join.repeat_last_edge() }
        }
        self.emit(format!("switch {value}, label %{default} [{table} ]"));
        if exhaustive {
            self.start_block(&default);
            self.emit("unreachable".to_owned());
        }
        options.pop();
        for target in options.iter().filter(|option| targets.contains(option)) {
            self.start_block(target);
            self.arm(&mut join, Self::refined_statements);
        }
        self.continue_at(join);
    }
}
