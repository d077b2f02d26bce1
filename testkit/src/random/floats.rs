//! Floating-point operations whose results are exactly specified, but for the bits of a NaN.

use super::builder::Builder;
use super::types::{BOOL, I32, I64, Type, Value};

fn suffix(ty: Type) -> &'static str {
    if ty == Type::Float { "f32" } else { "f64" }
}

impl Builder<'_> {
    pub fn float_operation(&mut self) {
        let a = self.pick_float();
        let (ty, suffix) = (a.ty, suffix(a.ty));
        let result = match self.program.below(10) {
            0 => self.compute(ty, format!("fneg {a}")),
            1 => {
                let name = self.program.choose(&["fabs", "sqrt"]);
                self.compute(ty, format!("call {ty} @llvm.{name}.{suffix}({a})"))
            }
            2 if ty == Type::Float => self.compute(Type::Double, format!("fpext {a} to double")),
            2 => self.compute(Type::Float, format!("fptrunc {a} to float")),
            3 => {
                let name = self.program.choose(&["fptosi", "fptoui"]);
                self.compute(I32, format!("call i32 @llvm.{name}.sat.i32.{suffix}({a})"))
            }
            4 | 5 => {
                // Equal floats need not be the same: a zero may have either sign.
                let (b, other) = (self.pick_or_constant(ty), self.pick_or_constant(ty));
                let test = self.compare_floats(&a, &b);
                self.select(&test, &a, &other)
            }
            6 => {
                // Signalling and quiet NaNs go together, as an operation may or may not quieten one.
                let classes = self.program.below(256) << 2 | self.program.choose(&[0, 3]);
                self.compute(BOOL, format!("call i1 @llvm.is.fpclass.{suffix}({a}, i32 {classes})"))
            }
            _ => {
                let (operation, b) =
                    (self.program.choose(&["fadd", "fsub", "fmul", "fdiv"]), self.pick_or_constant(ty));
                self.binary(operation, &a, &b)
            }
        };
        self.bind(result);
    }

    fn pick_float(&mut self) -> Value {
        if let Some(found) = self.find(|ty| matches!(ty, Type::Float | Type::Double)) {
            return found;
        }
        let ty = self.program.choose(&[Type::Float, Type::Double]);
        if self.program.chance(50) {
            let (cast, integer) = (self.program.choose(&["sitofp", "uitofp"]), self.pick(I32));
            return self.compute(ty, format!("{cast} {integer} to {ty}"));
        }
        let (condition, a, b) = (self.condition(), self.program.constant(ty), self.program.constant(ty));
        self.select(&condition, &a, &b)
    }

    pub fn compare_floats(&mut self, a: &Value, b: &Value) -> Value {
        let predicates =
            ["oeq", "one", "olt", "ole", "ogt", "oge", "ord", "ueq", "une", "ult", "ule", "ugt", "uge", "uno"];
        let predicate = self.program.choose(&predicates);
        self.compute(BOOL, format!("fcmp {predicate} {a}, {}", b.name))
    }

    /// The bits of a float, with the same for every NaN.
    pub fn float_bits(&mut self, value: &Value) -> Value {
        let ty = if value.ty == Type::Float { I32 } else { I64 };
        let is_nan = self.compute(BOOL, format!("fcmp uno {value}, 0.0"));
        let bits = self.compute(ty, format!("bitcast {value} to {ty}"));
        self.select(&is_nan, &Value::int(ty, 77), &bits)
    }
}
