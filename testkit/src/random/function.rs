//! Whole functions: their signatures, bodies and returns.

use super::builder::{Builder, Role};
use super::program::Program;
use super::types::{Access, I32, Type, Value};

/// The deepest that recursion goes. It is also used as a bit mask.
pub const MOST_FUEL: u32 = 3;
pub const BYVAL: &str = "byval({ i32, i32, i64 }) align 8";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parameter {
    Used(Type),
    /// Never read, so it may be passed undef or poison.
    Unused(Type),
    ByValue,
    /// How much deeper a recursion may go.
    Fuel,
}

/// Functions with one signature, so that a pointer can stand for any of them.
#[derive(Clone)]
pub struct Family {
    pub members: Vec<String>,
    pub parameters: Vec<Parameter>,
    pub result: Option<Type>,
    convention: &'static str,
    pub quiet: bool,
    pub may_unwind: bool,
    /// A bound on the statements that one call runs, once every member is defined.
    pub cost: Option<u32>,
}

impl Family {
    fn random(program: &mut Program) -> Family {
        let index = program.families.len();
        let members = (0..program.choose(&[1, 1, 2, 2, 3])).map(|member| program.symbol(&format!("f{index}.{member}")));
        let members = members.collect();
        let mut parameters = vec![Parameter::Used(program.int_type())];
        for _ in 0..program.below(4) {
            parameters.push(match program.below(12) {
                0 => Parameter::ByValue,
                1 => Parameter::Unused(program.any_type()),
                2 | 3 => Parameter::Used(Type::Pointer(Access { writable: program.chance(50), ..Access::LOCAL })),
                4 if index > 0 => Parameter::Used(Type::Code(index - 1)),
                _ => Parameter::Used(program.any_type()),
            });
        }
        if program.chance(25) {
            parameters.push(Parameter::Fuel);
        }
        let first = program.below(parameters.len() as u32);
        parameters.swap(0, first as usize);
        let result = program.chance(88).then(|| match program.any_type() {
            Type::Pointer(access) => Type::Pointer(Access { may_escape: true, ..access }),
            other => other,
        });
        let (convention, quiet) = (program.maybe(15, "fastcc "), program.chance(40));
        Family { members, parameters, result, convention, quiet, may_unwind: false, cost: None }
    }

    pub fn convention_and_result(&self) -> String {
        format!("{}{}", self.convention, self.result.map_or("void".to_owned(), |ty| ty.to_string()))
    }
}

pub fn define_family(program: &mut Program) {
    let (index, family) = (program.families.len(), Family::random(program));
    program.families.push(family.clone());
    let mut cost = 0u32;
    for member in 0..family.members.len() {
        cost = cost.saturating_add(define_member(program, index, member));
    }
    // Each member has at most two recursive call sites.
    let calls = if family.parameters.contains(&Parameter::Fuel) { 2 << MOST_FUEL } else { 1 };
    program.families[index].cost = Some(cost.saturating_mul(calls));
}

/// Returns the cost of one call.
fn define_member(program: &mut Program, index: usize, member: usize) -> u32 {
    let family = program.families[index].clone();
    let mut b = Builder::new(program, Role { quiet: family.quiet, result: family.result, ..Role::default() });
    let parameters: Vec<_> = family.parameters.iter().map(|&parameter| b.parameter(parameter, index)).collect();
    let parameters = parameters.join(", ");
    b.budget = 2 + b.program.below(6);
    b.statements(2);
    b.recursive_call();
    b.abnormal_exit();
    b.statements(u32::MAX);
    if b.program.chance(25) {
        b.recursive_call();
    }
    if member > 0 && b.stack_objects == 0 && b.program.chance(15) {
        b.forward_to(&family, member - 1);
    } else {
        b.observe_from(0);
        b.leave();
    }
    let linkage = b.program.choose(&["internal ", "internal ", "internal ", "internal ", "private ", "", "", "weak "]);
    let attributes = b.program.choose(&["", "", "", "", " noinline", " noinline", " mustprogress", " optsize"]);
    let name = &family.members[member];
    b.finish(&format!("{linkage}{} {name}({parameters}){attributes}", family.convention_and_result()));
    let (cost, may_unwind) = (b.cost, b.may_unwind);
    program.families[index].may_unwind |= may_unwind;
    cost
}

pub fn define_main(program: &mut Program) {
    let mut b = Builder::new(program, Role { is_main: true, ..Role::default() });
    b.opaque_input();
    b.opaque_input();
    b.budget = 3 + b.program.below(5);
    for (index, family) in b.program.families.clone().into_iter().enumerate().rev() {
        let takes_pointer = |parameter| matches!(parameter, Parameter::Used(Type::Pointer(_)) | Parameter::ByValue);
        let calls = |b: &mut Builder| {
            for member in 0..family.members.len() {
                let direct = b.program.chance(75);
                b.call_family(index, direct.then_some(member));
            }
            if b.program.chance(50) {
                b.call_family(index, None);
            }
        };
        b.statements(1);
        if family.parameters.iter().copied().any(takes_pointer) && b.program.chance(70) {
            let may_escape = b.program.chance(35);
            b.with_object(may_escape, calls);
        } else {
            calls(&mut b);
        }
    }
    b.statements(u32::MAX);
    b.observe_from(0);
    for record in b.program.records.clone().iter().filter(|record| record.ty.access().writable) {
        b.observe(record);
    }
    let total = b.publish_sum();
    b.name(format!("call i32 (ptr, ...) @printf(ptr @format, {total})"));
    b.emit(format!("ret {total}"));
    b.finish(&format!("i32 {}()", b.program.symbol("main")));
}

impl Builder<'_> {
    /// Brings a parameter into scope and returns its declaration.
    fn parameter(&mut self, parameter: Parameter, family: usize) -> String {
        let name = self.fresh("%arg");
        let (ty, attributes) = match parameter {
            Parameter::Unused(ty) => return format!("{ty} {name}"),
            Parameter::Fuel => {
                self.role.recursion = Some((family, Value::new(I32, &name)));
                (I32, String::new())
            }
            Parameter::ByValue => {
                self.stack_objects += 1;
                (Type::Pointer(Access::LOCAL), format!("{BYVAL} "))
            }
            Parameter::Used(ty @ Type::Pointer(access)) if self.program.chance(20) => {
                let or_null = if access.nullable { "_or_null" } else { "" };
                (ty, format!("align {} dereferenceable{or_null}({}) ", access.alignment(), access.size))
            }
            Parameter::Used(ty) => (ty, self.program.maybe(50, "noundef ").to_owned()),
        };
        self.bind(Value::new(ty, &name));
        format!("{ty} {attributes}{name}")
    }

    pub fn early_return(&mut self) {
        if !self.role.is_main {
            let condition = self.condition();
            self.leave_if(&condition, Self::leave);
        }
    }

    /// Returns, after putting the checksum where the caller can see it.
    fn leave(&mut self) {
        let mut result = self.role.result.map(|ty| {
            // An object of this call must not outlive it.
            let may_dangle = self.escaping_objects > 0 && matches!(ty, Type::Pointer(_));
            if may_dangle || self.program.chance(15) { self.program.constant(ty) } else { self.pick(ty) }
        });
        if self.escaping_objects > 0 {
            self.forget_escaped();
        }
        if !self.role.quiet {
            self.publish_sum();
        } else if let Some(value) = result.as_mut().filter(|value| value.ty.is_int() && self.program.chance(60)) {
            let sum = self.resize(&self.sum.clone(), value.ty);
            *value = self.binary("add", value, &sum);
        } else if let Some(pointer) = self.find(|ty| ty.fits(Type::Pointer(Access::WRITE))) {
            self.emit(format!("store {}, {pointer}", self.sum));
        }
        self.emit(result.map_or("ret void".to_owned(), |value| format!("ret {value}")));
    }

    /// Ends with a `musttail` call of an earlier member, which pins both signatures.
    fn forward_to(&mut self, family: &Family, member: usize) {
        self.observe_from(0);
        let arguments = family.parameters.iter().map(|parameter| match *parameter {
            Parameter::Used(ty) | Parameter::Unused(ty) => self.pick(ty).to_string(),
            Parameter::Fuel => "i32 0".to_owned(),
            Parameter::ByValue => unreachable!("a byval parameter is a stack object"),
        });
        let arguments = arguments.collect::<Vec<_>>().join(", ");
        if !self.role.quiet {
            self.publish_sum();
        }
        let call = format!("musttail call {} {}({arguments})", family.convention_and_result(), family.members[member]);
        match family.result {
            Some(ty) => {
                let result = self.compute(ty, call);
                self.emit(format!("ret {result}"));
            }
            None => {
                self.emit(call);
                self.emit("ret void".to_owned());
            }
        }
    }

    fn finish(&mut self, header: &str) {
        let (personality, body) = (self.personality(), self.lines.join("\n"));
        self.program.text += &format!("define {header}{personality} {{\nentry:\n{}{body}\n}}\n", self.allocas);
    }
}
