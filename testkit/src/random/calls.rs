//! Direct, indirect and recursive calls.

use super::builder::Builder;
use super::function::{BYVAL, MOST_FUEL, Parameter};
use super::types::{Access, I32, I64, RECORD_SIZE, Type, Value};

/// The most statements that one call site may cause to run, per call of its function.
const MOST_CALL_COST: u32 = 20_000;

impl Builder<'_> {
    pub fn call_statement(&mut self) {
        let families = &self.program.families;
        let callable: Vec<_> = (0..families.len())
            .filter(|&index| {
                let family = &families[index];
                let affordable = family.cost.is_some_and(|cost| cost.saturating_mul(self.repeats) <= MOST_CALL_COST);
                affordable && (family.quiet || !self.role.quiet)
            })
            .collect();
        if !callable.is_empty() {
            let family = self.program.choose(&callable);
            self.call_family(family, None);
        }
    }

    /// Calls the given member of a finished family, or any.
    pub fn call_family(&mut self, family: usize, member: Option<usize>) {
        let callee = match member {
            Some(member) => self.program.families[family].members[member].clone(),
            None => self.callee(family),
        };
        let cost = self.program.families[family].cost.expect("the family is finished");
        self.cost = self.cost.saturating_add(cost.saturating_mul(self.repeats));
        self.call(family, &callee, None);
    }

    /// Calls a member of the function's own family, if there is fuel left.
    pub fn recursive_call(&mut self) {
        let Some((family, fuel)) = self.role.recursion.clone() else { return };
        let predicate = self.program.choose(&["ne", "ugt", "sgt"]);
        let has_fuel = self.compare(predicate, &fuel, &Value::int(I32, 0));
        self.only_if(&has_fuel, |b| {
            let (operation, operand) =
                b.program.choose(&[("sub", 1), ("sub nuw", 1), ("add nsw", u128::MAX), ("lshr", 1)]);
            let (less, callee) = (b.binary_with(operation, &fuel, operand), b.callee(family));
            b.call(family, &callee, Some(less));
        });
    }

    fn callee(&mut self, family: usize) -> String {
        let ty = Type::Code(family);
        if let Some(pointer) = self.find(|have| have == ty) {
            return pointer.name;
        }
        match self.program.below(10) {
            0 | 1 => {
                let (condition, a, b) = (self.condition(), self.program.constant(ty), self.program.constant(ty));
                self.select(&condition, &a, &b).name
            }
            2 => {
                let (table, any) = (self.dispatch_table(family), self.pick_or_constant(I64));
                let index = self.binary_with("and", &any, 1);
                let entry = self.name(format!("getelementptr inbounds ptr, ptr {table}, {index}"));
                self.name(format!("load ptr, ptr {entry}"))
            }
            3 if !self.role.quiet => {
                let hook = self.hook(family);
                let (current, replacement) = (self.name(format!("load ptr, ptr {hook}")), self.program.constant(ty));
                self.emit(format!("store {replacement}, ptr {hook}"));
                current
            }
            _ => self.program.constant(ty).name,
        }
    }

    /// A new constant array of two members.
    fn dispatch_table(&mut self, family: usize) -> String {
        let name = self.program.symbol(&format!("table{}", self.program.tables));
        let [a, b] = [(); 2].map(|()| self.program.constant(Type::Code(family)));
        self.program.tables += 1;
        self.program.text += &format!("{name} = internal constant [2 x ptr] [{a}, {b}]\n");
        name
    }

    /// The family's mutable function pointer.
    fn hook(&mut self, family: usize) -> String {
        let (ty, name) = (Type::Code(family), self.program.symbol(&format!("hook{family}")));
        if !self.program.variables.iter().any(|(_, variable)| *variable == name) {
            let initial = self.program.constant(ty);
            self.program.text += &format!("{name} = internal global {initial}\n");
            self.program.variables.push((ty, name.clone()));
        }
        name
    }

    fn argument(&mut self, parameter: Parameter, fuel: &Option<Value>) -> String {
        match parameter {
            Parameter::Fuel => match fuel {
                Some(fuel) => fuel.to_string(),
                None if self.program.chance(60) => format!("i32 {}", 1 + self.program.below(MOST_FUEL)),
                None => {
                    let any = self.pick(I32);
                    self.binary_with("and", &any, MOST_FUEL.into()).to_string()
                }
            },
            Parameter::Unused(ty) if self.program.chance(30) => {
                format!("{ty} {}", self.program.choose(&["undef", "poison"]))
            }
            Parameter::Used(ty @ Type::Pointer(_)) if self.program.chance(70) => self.pick(ty).to_string(),
            Parameter::Used(ty) | Parameter::Unused(ty) => self.pick_or_constant(ty).to_string(),
            Parameter::ByValue => {
                let source = self.pick(Type::Pointer(Access { size: RECORD_SIZE, ..Access::READ }));
                format!("ptr {BYVAL} {}", source.name)
            }
        }
    }

    fn call(&mut self, family: usize, callee: &str, fuel: Option<Value>) {
        let family = self.program.families[family].clone();
        let arguments: Vec<_> = family.parameters.iter().map(|&parameter| self.argument(parameter, &fuel)).collect();
        let call = format!("{} {callee}({})", family.convention_and_result(), arguments.join(", "));
        let result = family.result.map(|ty| Value::new(ty, self.fresh("%result")));
        let assignment = result.as_ref().map(|result| format!("{} = ", result.name)).unwrap_or_default();
        let bind_result = |b: &mut Self| {
            if let Some(result) = result.filter(|_| b.program.chance(88)) {
                b.bind(result);
            }
        };
        let must_catch = family.may_unwind && self.role.is_main;
        if must_catch || self.program.chance(if family.may_unwind { 50 } else { 8 }) {
            return self.invoke(format!("{assignment}invoke {call}"), family.may_unwind, bind_result);
        }
        self.may_unwind |= family.may_unwind;
        let may_be_tail = self.stack_objects == 0 && !family.parameters.contains(&Parameter::ByValue);
        let tail = self.program.maybe(if may_be_tail { 35 } else { 0 }, "tail ");
        self.emit(format!("{assignment}{tail}call {call}"));
        bind_result(self);
    }
}
