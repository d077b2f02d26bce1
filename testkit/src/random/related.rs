//! Values that are compared with each other, before and after steps that may wrap.

use super::builder::Builder;
use super::join::Source;
use super::types::{I32, PREDICATES, Type, Value, mask};

const TRIPS: u32 = 6;

impl Builder<'_> {
    /// Nested guards over a few values, with further comparisons of them within.
    pub fn related_guards(&mut self) {
        let first = self.pick_int();
        let second = self.pick(first.ty);
        let third = self.near(&[first.clone(), second.clone()]);
        self.guard(vec![first, second, third], 3);
    }

    fn guard(&mut self, mut related: Vec<Value>, depth: u32) {
        let test = self.compare_two(&related);
        self.only_if(&test, |b| {
            related.push(b.near(&related));
            b.observe_comparisons(&related);
            if depth > 1 {
                b.guard(related, depth - 1);
            }
        });
    }

    fn compare_two(&mut self, related: &[Value]) -> Value {
        let (left, right) = (self.program.choose(related), self.program.choose(related));
        let predicate = self.program.choose(&PREDICATES);
        self.compare(predicate, &left, &right)
    }

    fn observe_comparisons(&mut self, related: &[Value]) {
        for _ in 0..3 {
            let outcome = self.compare_two(related);
            self.observe(&outcome);
        }
    }

    /// One step from these values, which is never poison.
    fn near(&mut self, related: &[Value]) -> Value {
        let (from, other) = (self.program.choose(related), self.program.choose(related));
        let (ty, small) = (from.ty, self.program.choose(&[1, 1, 2, 3]) & mask(from.ty.width()));
        match self.program.below(8) {
            0 | 1 => self.binary_with("add", &from, small),
            2 => self.binary_with("sub", &from, small),
            3 => self.binary_with("lshr", &from, 1),
            4 => {
                let operation = self.program.choose(&["and", "or", "sub", "sub", "add"]);
                self.binary(operation, &from, &other)
            }
            5 => {
                let divisor = self.binary_with("or", &other, 1);
                let operation = self.program.choose(&["urem", "udiv"]);
                self.binary(operation, &from, &divisor)
            }
            6 => {
                let between = self.program.int_type();
                let resized = self.resize(&from, between);
                self.resize(&resized, ty)
            }
            _ => {
                let name = self.program.choose(&["umin", "umax", "smin", "smax", "usub.sat", "uadd.sat", "sadd.sat"]);
                self.compute(ty, format!("call {ty} @llvm.{name}.{ty}({from}, {other})"))
            }
        }
    }

    /// Two counters and a limit, in a loop that a third keeps short.
    pub fn related_counters(&mut self) {
        if self.repeats * TRIPS > 300 {
            return;
        }
        let ty = Type::Int(self.program.choose(&[8, 32, 64]));
        let (start, limit) = (self.pick_or_constant(ty), self.pick(ty));
        let limit = if self.program.chance(60) { self.binary_with("and", &limit, 7) } else { limit };
        let start = self.program.choose(&[start, Value::int(ty, 0), Value::int(ty, 0), limit.clone()]);
        let mut head = self.plan_join(vec![(I32, Source::Any), (ty, Source::Any), (ty, Source::Any)]);
        let mut exit = self.plan_join(vec![(ty, Source::Any)]);
        self.arrive_with(&mut head, &[Value::int(I32, 0), start.clone(), start]);
        self.emit(format!("br label %{}", head.label));

        let (phis, scope) = (self.open_join(&mut head), self.scope.len());
        let (round, leader, follower) = (&phis[0], &phis[1], &phis[2]);
        let (predicate, body) = (self.program.choose(&["ult", "ne", "slt", "ule", "ugt"]), self.fresh("body"));
        let goes_on = self.compare(predicate, leader, &limit);
        self.arrive_with(&mut exit, std::slice::from_ref(follower));
        self.branch(&goes_on, &body, &exit.label);
        self.start_block(&body);

        self.cost += self.repeats * TRIPS;
        let step = self.program.choose(&[1, 1, 1, 2, mask(ty.width())]);
        let [led, followed] = [leader, follower].map(|counter| self.binary_with("add", counter, step));
        let follows = self.compare_two(&[leader.clone(), followed.clone(), limit.clone()]);
        let followed = self.select(&follows, &followed, follower);
        self.observe_comparisons(&[leader.clone(), follower.clone(), led.clone(), followed.clone(), limit]);
        let next = self.binary_with("add", round, 1);
        let again = self.compare("ult", &next, &Value::int(I32, TRIPS.into()));
        self.arrive_with(&mut exit, std::slice::from_ref(&led));
        self.arrive_with(&mut head, &[next, led, followed]);
        self.branch(&again, &head.label, &exit.label);
        self.scope.truncate(scope);
        self.seal_join(head);
        self.continue_at(exit);
    }
}
