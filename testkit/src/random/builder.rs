//! The function being written: its lines, the values in scope and its running checksum.

use super::program::Program;
use super::types::{I32, I64, Type, Value};

/// A value that dominates the current point.
pub struct Binding {
    pub value: Value,
    used: bool,
}

/// Where a function stands, which decides the statements it may hold.
#[derive(Clone, Default)]
pub struct Role {
    pub is_main: bool,
    /// It keeps away from globals and volatile loads, so that its memory effects are worth deducing.
    pub quiet: bool,
    pub result: Option<Type>,
    /// Its family and its fuel parameter, if it may recurse.
    pub recursion: Option<(usize, Value)>,
}

pub struct Builder<'a> {
    pub program: &'a mut Program,
    pub role: Role,
    pub allocas: String,
    pub lines: Vec<String>,
    /// The label of the open block.
    pub block: String,
    pub scope: Vec<Binding>,
    /// The checksum of what this call has observed so far.
    pub sum: Value,
    /// The statements that may still be written.
    pub budget: u32,
    /// How often the current point can run in one call.
    pub repeats: u32,
    /// A bound on the statements that one call runs, callees included.
    pub cost: u32,
    /// Live objects of this frame, which forbid `tail`.
    pub stack_objects: u32,
    /// Live objects of this call that may have escaped.
    pub escaping_objects: u32,
    pub may_unwind: bool,
    pub has_landing_pad: bool,
    /// The integer that conditions keep testing.
    pub subject: Option<String>,
    names: u32,
}

impl<'a> Builder<'a> {
    pub fn new(program: &'a mut Program, role: Role) -> Self {
        Builder {
            program,
            role,
            allocas: String::new(),
            lines: Vec::new(),
            block: "entry".to_owned(),
            scope: Vec::new(),
            sum: Value::int(I32, 1),
            budget: 0,
            repeats: 1,
            cost: 1,
            stack_objects: 0,
            escaping_objects: 0,
            may_unwind: false,
            has_landing_pad: false,
            subject: None,
            names: 0,
        }
    }

    pub fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub fn emit(&mut self, instruction: String) {
        self.lines.push(format!("  {instruction}"));
    }

    /// Emits an instruction and returns the name of its result.
    pub fn name(&mut self, instruction: String) -> String {
        let name = self.fresh("%v");
        self.emit(format!("{name} = {instruction}"));
        name
    }

    /// Emits an instruction whose result stays out of scope.
    pub fn compute(&mut self, ty: Type, instruction: String) -> Value {
        Value::new(ty, self.name(instruction))
    }

    pub fn binary(&mut self, operation: &str, a: &Value, b: &Value) -> Value {
        self.compute(a.ty, format!("{operation} {a}, {}", b.name))
    }

    pub fn binary_with(&mut self, operation: &str, a: &Value, bits: u128) -> Value {
        self.binary(operation, a, &Value::int(a.ty, bits))
    }

    pub fn select(&mut self, condition: &Value, a: &Value, b: &Value) -> Value {
        self.compute(a.ty, format!("select {condition}, {a}, {b}"))
    }

    pub fn alloca(&mut self, ty: &str) -> String {
        let name = self.fresh("%local");
        self.allocas += &format!("  {name} = alloca {ty}, align 8\n");
        name
    }

    pub fn start_block(&mut self, label: &str) {
        self.lines.push(format!("{label}:"));
        self.block = label.to_owned();
    }

    pub fn branch(&mut self, condition: &Value, if_true: &str, if_false: &str) {
        self.emit(format!("br {condition}, label %{if_true}, label %{if_false}"));
    }

    /// Brings a value into scope. It must be neither poison nor undef.
    pub fn bind(&mut self, value: Value) {
        self.scope.push(Binding { value, used: false });
    }

    /// Runs `body`, then observes and forgets what it brought into scope.
    pub fn scoped<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.len();
        let result = body(self);
        self.observe_from(outer);
        self.scope.truncate(outer);
        result
    }

    /// Observes the values from this position in the scope on that nothing has used. A few stay dead.
    pub fn observe_from(&mut self, start: usize) {
        for index in start..self.scope.len() {
            if !std::mem::replace(&mut self.scope[index].used, true) && self.program.chance(93) {
                self.observe(&self.scope[index].value.clone());
            }
        }
    }

    /// A value in scope of an acceptable type, most often a recent one.
    pub fn find(&mut self, accept: impl Fn(Type) -> bool) -> Option<Value> {
        let candidates: Vec<_> = (0..self.scope.len()).filter(|&i| accept(self.scope[i].value.ty)).collect();
        if candidates.is_empty() {
            return None;
        }
        let index = self.program.choose(&candidates).max(self.program.choose(&candidates));
        // A use can mask a wrong value, so some used values are observed as well.
        self.scope[index].used |= self.program.chance(80);
        Some(self.scope[index].value.clone())
    }

    /// A value of this type: from the scope, a cast of one, or a constant.
    pub fn pick(&mut self, ty: Type) -> Value {
        if let Some(found) = self.find(|have| have.fits(ty)) {
            return Value::new(ty, found.name);
        }
        match ty.is_int().then(|| self.find(Type::is_int)).flatten() {
            Some(other) => self.resize(&other, ty),
            None => self.program.constant(ty),
        }
    }

    pub fn pick_or_constant(&mut self, ty: Type) -> Value {
        if self.program.chance(45) { self.program.constant(ty) } else { self.pick(ty) }
    }

    /// An integer of at least two bits.
    pub fn pick_int(&mut self) -> Value {
        self.find(|ty| ty.is_int() && ty.width() > 1).unwrap_or_else(|| {
            let ty = self.program.int_type();
            let constant = self.program.constant(ty);
            self.disguise(constant)
        })
    }

    /// Hides a constant from the optimiser, unless the function is quiet.
    pub fn disguise(&mut self, constant: Value) -> Value {
        if self.role.quiet {
            return constant;
        }
        let input = self.program.input(&constant);
        self.compute(constant.ty, format!("load volatile {}, ptr {input}", constant.ty))
    }

    pub fn resize(&mut self, value: &Value, ty: Type) -> Value {
        let cast = match value.ty.width().cmp(&ty.width()) {
            std::cmp::Ordering::Equal => return value.clone(),
            std::cmp::Ordering::Less => self.program.choose(&["zext", "sext"]),
            std::cmp::Ordering::Greater => "trunc",
        };
        self.compute(ty, format!("{cast} {value} to {ty}"))
    }

    /// Mixes a value into the checksum.
    pub fn observe(&mut self, value: &Value) {
        let word = match value.ty {
            Type::Int(65..) => self.fold_halves(value, I64),
            Type::Int(33..) => self.fold_halves(value, I32),
            Type::Int(_) => self.resize(value, I32),
            Type::Float | Type::Double => self.float_bits(value),
            Type::Pointer(access) if access.nullable => self.null_test("eq", value),
            Type::Pointer(_) => self.load(value),
            Type::Code(_) => self.compare_addresses(value),
        };
        if word.ty != I32 {
            return self.observe(&word);
        }
        let scaled = self.binary_with("mul", &self.sum.clone(), 31);
        self.sum = self.binary("add", &scaled, &word);
    }

    fn fold_halves(&mut self, value: &Value, half: Type) -> Value {
        // Added, as the halves of 0 and of -1 would cancel alike under xor.
        let high = self.binary_with("lshr", value, half.width().into());
        let both = self.binary("add", value, &high);
        self.resize(&both, half)
    }

    /// Adds this call's checksum to the program's, and returns the total.
    pub fn publish_sum(&mut self) -> Value {
        let global = self.program.symbol("checksum");
        let old = self.compute(I32, format!("load i32, ptr {global}"));
        let scaled = self.binary_with("mul", &old, 33);
        let total = self.binary("add", &scaled, &self.sum.clone());
        self.emit(format!("store {total}, ptr {global}"));
        total
    }
}
