//! Conditions, which keep returning to one value, and assumptions that are true.

use super::builder::Builder;
use super::types::{BOOL, PREDICATES, Type, Value, holds};

impl Builder<'_> {
    pub fn compare(&mut self, predicate: &str, a: &Value, b: &Value) -> Value {
        self.compute(BOOL, format!("icmp {predicate} {a}, {}", b.name))
    }

    pub fn compare_somehow(&mut self, a: &Value, b: &Value) -> Value {
        let predicate = if self.program.chance(25) { "eq" } else { self.program.choose(&PREDICATES) };
        if self.program.chance(85) { self.compare(predicate, a, b) } else { self.compare(predicate, b, a) }
    }

    pub fn condition(&mut self) -> Value {
        let first = self.simple_condition();
        match self.program.below(14) {
            0 => self.binary_with("xor", &first, 1),
            1 => {
                let expected = self.program.constant(BOOL);
                self.compute(BOOL, format!("call i1 @llvm.expect.i1({first}, {expected})"))
            }
            2 | 3 => {
                let (operation, second) = (self.program.choose(&["and", "or", "and", "or", "xor"]), self.condition());
                self.binary(operation, &first, &second)
            }
            4 => {
                let (second, constant) = (self.condition(), self.program.constant(BOOL));
                let (a, b) = if self.program.chance(50) { (&second, &constant) } else { (&constant, &second) };
                self.select(&first, a, b)
            }
            _ => first,
        }
    }

    fn simple_condition(&mut self) -> Value {
        let other = match self.program.below(12) {
            0 | 1 => self.find(|ty| ty == BOOL || matches!(ty, Type::Float | Type::Double)),
            2 => self.find(|ty| matches!(ty, Type::Pointer(_))),
            _ => None,
        };
        match other {
            Some(flag) if flag.ty == BOOL => return flag,
            Some(pointer) if matches!(pointer.ty, Type::Pointer(_)) => return self.null_test("ne", &pointer),
            Some(float) => {
                let bound = self.pick_or_constant(float.ty);
                return self.compare_floats(&float, &bound);
            }
            None => {}
        }
        let mut tested = self.pick_subject();
        if self.program.chance(20) {
            tested = self.derive(&tested);
        }
        let bound = if self.program.chance(80) { self.program.constant(tested.ty) } else { self.pick(tested.ty) };
        self.compare_somehow(&tested, &bound)
    }

    /// The integer that was tested last, if it is still in scope, or else a new one.
    pub fn pick_subject(&mut self) -> Value {
        let subject = match self.subject_in_scope() {
            Some(subject) if self.program.chance(65) => subject,
            _ => self.pick_int(),
        };
        self.subject = Some(subject.name.clone());
        subject
    }

    pub fn subject_in_scope(&self) -> Option<Value> {
        self.scope
            .iter()
            .map(|binding| &binding.value)
            .find(|value| Some(&value.name) == self.subject.as_ref())
            .cloned()
    }

    /// One link of a chain that depends on `value` alone: a cast, or an operation with a constant.
    pub fn derive(&mut self, value: &Value) -> Value {
        let ty = self.program.int_type();
        if ty != value.ty && self.program.chance(70) {
            self.resize(value, ty)
        } else {
            self.combine_with_constant(value)
        }
    }

    /// Tells the optimiser something true about an input that it cannot see.
    pub fn assumption(&mut self) {
        let ty = self.program.int_type();
        let (actual, bound) = (self.program.bits(ty.width()), self.program.bits(ty.width()));
        let value = self.disguise(Value::int(ty, actual));
        let predicate = self.program.choose(&PREDICATES);
        let mut truth = self.compare(predicate, &value, &Value::int(ty, bound));
        if !holds(predicate, actual, bound, ty.width()) {
            truth = self.binary_with("xor", &truth, 1);
        }
        if self.program.chance(20) {
            let other = self.condition();
            truth = self.binary("or", &truth, &other);
        }
        if self.program.chance(70) {
            self.emit(format!("call void @llvm.assume({truth})"));
        } else {
            let (onward, never) = (self.fresh("onward"), self.fresh("never"));
            self.branch(&truth, &onward, &never);
            self.start_block(&never);
            self.emit("unreachable".to_owned());
            self.start_block(&onward);
        }
        self.subject = Some(value.name.clone());
        self.bind(value);
    }
}
