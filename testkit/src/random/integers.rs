//! Integer operations, on operands for which they are defined.

use super::builder::Builder;
use super::types::{BOOL, Type, Value, mask};

impl Builder<'_> {
    pub fn arithmetic(&mut self) {
        let a = self.pick_int();
        let result = self.combine(&a);
        self.bind(result);
    }

    /// A binary operation on `a` and some other operand.
    pub fn combine(&mut self, a: &Value) -> Value {
        let b = self.pick_or_constant(a.ty);
        let (a, b) = if self.program.chance(75) { (a, &b) } else { (&b, a) };
        if self.program.chance(20) {
            let (shift, amount) = (self.program.choose(&["shl", "lshr", "ashr"]), self.shift_amount(b));
            return self.binary(shift, a, &amount);
        }
        let operation = self.program.choose(&["add", "add", "sub", "mul", "and", "or", "xor"]);
        self.binary(operation, a, b)
    }

    /// An operation on `a` and a constant, which cannot trap or give poison.
    pub fn combine_with_constant(&mut self, a: &Value) -> Value {
        let width = a.ty.width();
        let (operation, bits) = match self.program.below(8) {
            0 => (self.program.choose(&["shl", "lshr", "ashr"]), self.program.below(width).into()),
            1 => (self.program.choose(&["udiv", "urem"]), self.program.bits(width).max(1)),
            _ => (self.program.choose(&["add", "sub", "mul", "and", "or", "xor"]), self.program.bits(width)),
        };
        self.binary_with(operation, a, bits)
    }

    fn shift_amount(&mut self, from: &Value) -> Value {
        let width = from.ty.width();
        if from.name.starts_with('%') {
            self.binary_with("and", from, mask(width.ilog2()))
        } else {
            Value::int(from.ty, self.program.below(width).into())
        }
    }

    pub fn division(&mut self) {
        let a = self.pick_int();
        let (operation, width) = (self.program.choose(&["udiv", "urem", "sdiv", "srem"]), a.ty.width());
        let divisor = if self.program.chance(50) {
            let bits = self.program.bits(width);
            Value::int(a.ty, if bits == 0 || bits == mask(width) { 1 } else { bits })
        } else {
            // With bit 0 set and bit 1 clear it is neither 0 nor -1, and may have either sign.
            let b = self.pick(a.ty);
            let cleared = self.binary_with("and", &b, !2);
            self.binary_with("or", &cleared, 1)
        };
        let result = self.binary(operation, &a, &divisor);
        self.bind(result);
    }

    pub fn intrinsic(&mut self) {
        let a = self.pick_int();
        let ty = a.ty;
        let (name, rest) = match self.program.below(10) {
            0 => (self.program.choose(&["ctpop", "bitreverse"]), String::new()),
            1 if ty.width().is_multiple_of(16) => ("bswap", String::new()),
            1 | 2 => (self.program.choose(&["abs", "ctlz", "cttz"]), ", i1 false".to_owned()),
            3 => {
                let (b, amount) = (self.pick(ty), self.pick_or_constant(ty));
                (self.program.choose(&["fshl", "fshr"]), format!(", {b}, {amount}"))
            }
            4 => {
                let (name, b) = (self.program.choose(&["scmp", "ucmp"]), self.pick_or_constant(ty));
                let order = self.compute(Type::Int(8), format!("call i8 @llvm.{name}.i8.{ty}({a}, {b})"));
                return self.bind(order);
            }
            _ => {
                let names = ["smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"];
                (self.program.choose(&names), format!(", {}", self.pick_or_constant(ty)))
            }
        };
        let result = self.compute(ty, format!("call {ty} @llvm.{name}.{ty}({a}{rest})"));
        self.bind(result);
    }

    pub fn overflow_intrinsic(&mut self) {
        let a = self.pick_int();
        let b = self.pick_or_constant(a.ty);
        let (sign, operation) = (self.program.choose(&['s', 'u']), self.program.choose(&["add", "sub", "mul"]));
        let (pair, overflowed) = self.with_overflow(sign, operation, &a, &b);
        let wrapped = self.compute(a.ty, format!("extractvalue {pair}, 0"));
        self.bind(wrapped);
        self.bind(overflowed);
    }

    /// Calls an overflow intrinsic. Returns its result, with the type, and whether it overflowed.
    pub fn with_overflow(&mut self, sign: char, operation: &str, a: &Value, b: &Value) -> (String, Value) {
        let ty = a.ty;
        let pair = self.name(format!("call {{ {ty}, i1 }} @llvm.{sign}{operation}.with.overflow.{ty}({a}, {b})"));
        let pair = format!("{{ {ty}, i1 }} {pair}");
        let overflowed = self.compute(BOOL, format!("extractvalue {pair}, 1"));
        (pair, overflowed)
    }

    pub fn cast(&mut self) {
        let Some(value) = self.find(Type::is_int) else { return };
        let odd = Type::Int(self.program.choose(&[1, 7, 8, 16, 33, 64, 65, 128]));
        let ty = if self.program.chance(25) { odd } else { self.program.int_type() };
        let result = self.resize(&value, ty);
        self.bind(result);
    }

    pub fn selection(&mut self) {
        let (condition, ty) = (self.condition(), self.program.any_type());
        let (a, b) = (self.pick_or_constant(ty), self.pick_or_constant(ty));
        let result = self.select(&condition, &a, &b);
        self.bind(result);
    }

    /// A value that the optimiser cannot know, at times narrowed to a few possibilities.
    pub fn opaque_input(&mut self) {
        let ty = if self.program.chance(80) { self.program.int_type() } else { self.program.any_type() };
        let constant = self.program.constant(ty);
        let mut value = self.disguise(constant);
        if ty.is_int() && self.program.chance(40) {
            let kept = self.program.choose(&[1, 3, 6, 7, 15, 255]);
            value = self.binary_with("and", &value, kept);
        }
        self.bind(value);
    }
}
