//! Loops. Each is run while it is generated, which shows that it ends and which flags hold.

use super::builder::Builder;
use super::join::{Join, Source};
use super::program::Program;
use super::types::{I32, PREDICATES, Type, Value, holds, mask, signed};

/// The most that one point of a function may run per call.
const MOST_REPEATS: u32 = 300;

/// `for (i = start; ; i = i OPERATION step)`, left when comparing `i` with `bound` gives `exit_when`.
struct Counter {
    width: u32,
    start: u128,
    operation: &'static str,
    step: u128,
    predicate: &'static str,
    bound: u128,
    exit_when: bool,
    /// Whether the test reads the counter after its step.
    tests_next: bool,
}

impl Counter {
    fn random(program: &mut Program, most_trips: u32) -> Counter {
        let width = program.int_type().width();
        let (operation, step) = match program.below(10) {
            0 => (program.choose(&["shl", "lshr", "ashr"]), 1),
            1 => ("mul", 3),
            2 | 3 => (program.choose(&["add", "sub"]), program.bits(width)),
            4 | 5 => ("add", mask(width)),
            _ => ("add", program.choose(&[1, 1, 1, 2, 3])),
        };
        let (start, predicate) = (program.bits(width), program.choose(&PREDICATES));
        let (exit_when, tests_next) = (program.chance(50), program.chance(50));
        let mut counter = Counter { width, start, operation, step, predicate, bound: start, exit_when, tests_next };
        for _ in 0..=program.below(most_trips) {
            counter.bound = counter.advance(counter.bound);
        }
        counter
    }

    fn advance(&self, value: u128) -> u128 {
        let next = match self.operation {
            "add" => value.wrapping_add(self.step),
            "sub" => value.wrapping_sub(self.step),
            "mul" => value.wrapping_mul(self.step),
            "shl" => value << self.step,
            "lshr" => value >> self.step,
            _ => (signed(value, self.width) >> self.step) as u128,
        };
        next & mask(self.width)
    }

    /// The counter at each visit to the loop's head, unless there are more than `most`.
    fn visits(&self, most: u32) -> Option<Vec<u128>> {
        let mut visits = vec![self.start];
        while visits.len() <= most as usize {
            let current = visits[visits.len() - 1];
            let next = self.advance(current);
            if holds(self.predicate, if self.tests_next { next } else { current }, self.bound, self.width)
                == self.exit_when
            {
                return Some(visits);
            }
            visits.push(next);
        }
        None
    }

    /// The flags that hold for the step from each of `visits`.
    fn flags(&self, visits: &[u128]) -> String {
        let never_wraps = |flag, holds: &dyn Fn(u128, u128) -> bool| {
            if self.operation == "add" && visits.iter().all(|&value| holds(value, self.advance(value))) {
                flag
            } else {
                ""
            }
        };
        let number = |bits| signed(bits, self.width);
        let nuw = never_wraps(" nuw", &|value, next| next >= value);
        let nsw =
            never_wraps(" nsw", &|value, next| number(value).checked_add(number(self.step)) == Some(number(next)));
        format!("{nuw}{nsw}")
    }
}

impl Builder<'_> {
    pub fn counted_loop(&mut self) {
        let most_trips = self.program.choose(&[4, 6, 12, MOST_REPEATS]).min(MOST_REPEATS / self.repeats);
        if most_trips < 3 {
            return;
        }
        let (counter, visits) = loop {
            let counter = Counter::random(self.program, most_trips);
            match counter.visits(most_trips) {
                Some(visits) if visits.len() > 1 || self.program.chance(5) => break (counter, visits),
                _ => {}
            }
        };
        let ty = Type::Int(counter.width);
        let flags = if self.program.chance(40) { counter.flags(&visits) } else { String::new() };
        let [start, bound] = [counter.start, counter.bound].map(|bits| {
            let constant = Value::int(ty, bits);
            if self.program.chance(25) { self.disguise(constant) } else { constant }
        });
        let (mut head, mut exit) = (self.plan_loop_head(ty), self.plan_join(vec![(ty, Source::Any)]));
        self.arrive_with(&mut head, &[start]);
        self.emit(format!("br label %{}", head.label));

        let mut phis = self.open_join(&mut head);
        let current = phis.remove(0);
        let next = self.binary_with(&format!("{}{flags}", counter.operation), &current, counter.step);
        let tested = if counter.tests_next { &next } else { &current };
        let test_at_top = self.program.chance(50);
        let exit_test = |b: &mut Self, exit: &mut Join, onward: &str| {
            let test = b.compare(counter.predicate, tested, &bound);
            b.arrive_with(exit, std::slice::from_ref(tested));
            if counter.exit_when { b.branch(&test, &exit.label, onward) } else { b.branch(&test, onward, &exit.label) }
        };
        if test_at_top {
            let body = self.fresh("body");
            exit_test(self, &mut exit, &body);
            self.start_block(&body);
        }
        let scope = self.scope.len();
        self.loop_body(visits.len() as u32, &current, phis);
        if self.program.chance(25) {
            let (breaks, onward) = (self.condition(), self.fresh("onward"));
            self.arrive_with(&mut exit, std::slice::from_ref(&current));
            self.branch(&breaks, &exit.label, &onward);
            self.start_block(&onward);
        }
        self.arrive_with(&mut head, std::slice::from_ref(&next));
        if test_at_top {
            self.emit(format!("br label %{}", head.label));
        } else {
            exit_test(self, &mut exit, &head.label);
        }
        self.scope.truncate(scope);
        self.seal_join(head);
        self.continue_at(exit);
    }

    /// Two blocks that jump to each other and can both be entered from outside.
    pub fn irreducible_loop(&mut self) {
        let trips = 2 + self.program.below(4);
        if self.repeats * trips > MOST_REPEATS {
            return;
        }
        let mut heads = [self.plan_loop_head(I32), self.plan_loop_head(I32)];
        let (mut exit, entry_choice) = (self.plan_random_join(), self.condition());
        for head in &mut heads {
            self.arrive_with(head, &[Value::int(I32, 0)]);
        }
        self.branch(&entry_choice, &heads[0].label, &heads[1].label);
        for (this, other) in [(0, 1), (1, 0)] {
            let scope = self.scope.len();
            let mut phis = self.open_join(&mut heads[this]);
            let current = phis.remove(0);
            self.loop_body(trips, &current, phis);
            let next = self.binary_with("add", &current, 1);
            let again = self.compare("ult", &next, &Value::int(I32, trips.into()));
            self.arrive_with(&mut heads[other], &[next]);
            self.arrive_with(&mut exit, &[]);
            self.branch(&again, &heads[other].label, &exit.label);
            self.scope.truncate(scope);
        }
        heads.into_iter().for_each(|head| self.seal_join(head));
        self.continue_at(exit);
    }

    fn plan_loop_head(&mut self, counter: Type) -> Join {
        let slots = [vec![(counter, Source::Any)], self.random_slots()].concat();
        self.plan_join(slots)
    }

    /// Leaves its values in scope, observed, so that they can be carried round the loop.
    fn loop_body(&mut self, trips: u32, counter: &Value, carried: Vec<Value>) {
        let (scope, repeats) = (self.scope.len(), self.repeats);
        self.repeats *= trips;
        self.cost += self.repeats;
        self.subject = Some(counter.name.clone());
        self.bind(counter.clone());
        self.use_phis(carried);
        self.statements(1);
        self.few_statements();
        self.observe_from(scope);
        self.repeats = repeats;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn byte_counter(start: u128, step: u128, bound: u128) -> Counter {
        Counter { width: 8, start, operation: "add", step, predicate: "eq", bound, exit_when: true, tests_next: true }
    }

    #[test]
    fn a_counter_that_steps_over_its_bound_is_rejected() {
        assert_eq!(byte_counter(0, 2, 5).visits(300), None);
    }

    #[test]
    fn a_counter_that_crosses_the_sign_boundary_keeps_only_nuw() {
        let counter = byte_counter(126, 1, 129);
        assert_eq!(counter.flags(&counter.visits(9).unwrap()), " nuw");
    }
}
