//! Poison flags that hold, and poison and undef that are made but never observed.

use super::builder::Builder;
use super::join::Source;
use super::types::{Type, Value, mask};

impl Builder<'_> {
    /// An operation whose operands are first masked so that its flags hold.
    pub fn flags_that_hold(&mut self) {
        let (a, kind) = (self.pick_int(), self.program.below(7));
        let (ty, width) = (a.ty, a.ty.width());
        let kept = 1 + self.program.below(width - 1);
        let low = self.binary_with("and", &a, if kind == 0 { !mask(kept) } else { mask(kept) });
        let result = match kind {
            0 => {
                let operation = self.program.choose(&["lshr exact", "ashr exact"]);
                self.binary_with(operation, &low, kept.into())
            }
            1 => self.binary_with("add nuw nsw", &low, mask(width - 1) - mask(kept)),
            2 => self.binary_with("shl nuw", &low, (width - kept).into()),
            3 => self.binary_with("or disjoint", &low, 1 << kept),
            4 if width < 64 => self.compute(Type::Int(64), format!("zext nneg {low} to i64")),
            4 => self.compute(Type::Int(kept), format!("trunc nuw {low} to i{kept}")),
            5 => self.binary("sub nuw nsw", &Value::int(ty, mask(kept)), &low),
            _ => {
                let bound = Value::int(ty, self.program.bits(width) & mask(width - 1));
                self.compare("samesign ult", &low, &bound)
            }
        };
        self.bind(result);
    }

    /// A value, and a condition that is true whenever the value is poison.
    fn maybe_poison(&mut self) -> (Value, Value) {
        let a = self.pick_int();
        let (ty, b) = (a.ty, self.pick_or_constant(a.ty));
        match self.program.below(6) {
            0 => {
                let shift = self.program.choose(&["shl", "lshr", "ashr"]);
                (self.binary(shift, &a, &b), self.compare("uge", &b, &Value::int(ty, ty.width().into())))
            }
            1 => {
                let (name, bad) = self.program.choose(&[("ctlz", 0), ("cttz", 0), ("abs", 1 << (ty.width() - 1))]);
                let value = self.compute(ty, format!("call {ty} @llvm.{name}.{ty}({a}, i1 true)"));
                (value, self.compare("eq", &a, &Value::int(ty, bad)))
            }
            2 => {
                let common = self.binary("and", &a, &b);
                (self.binary("or disjoint", &a, &b), self.compare("ne", &common, &Value::int(ty, 0)))
            }
            _ => {
                let (sign, operation) = (self.program.choose(&['s', 'u']), self.program.choose(&["add", "sub", "mul"]));
                (self.binary(&format!("{operation} n{sign}w"), &a, &b), self.with_overflow(sign, operation, &a, &b).1)
            }
        }
    }

    pub fn unselected_poison(&mut self) {
        let (mut value, is_poison) = self.maybe_poison();
        if self.program.chance(40) {
            value = self.combine_with_constant(&value);
        }
        if self.program.chance(30) {
            let bound = self.program.constant(value.ty);
            value = self.compare_somehow(&value, &bound);
        }
        self.bind_unless(&is_poison, &value);
    }

    /// Uses `value` only where `is_bad` is false.
    fn bind_unless(&mut self, is_bad: &Value, value: &Value) {
        if self.program.chance(60) {
            let fallback = self.pick_or_constant(value.ty);
            let result = self.select(is_bad, &fallback, value);
            self.bind(result);
        } else {
            let is_good = self.binary_with("xor", is_bad, 1);
            self.only_if(&is_good, |b| b.bind(value.clone()));
        }
    }

    pub fn freeze(&mut self) {
        if self.program.chance(40) {
            let value = self.pick_int();
            let frozen = self.compute(value.ty, format!("freeze {value}"));
            return self.bind(frozen);
        }
        let (value, is_poison) = self.maybe_poison();
        let frozen = self.compute(value.ty, format!("freeze {value}"));
        // Frozen poison is arbitrary, but may be branched on and is the same at each use.
        if self.program.chance(50) {
            let bound = self.program.constant(value.ty);
            let arbitrary = self.compare_somehow(&frozen, &bound);
            let either = self.binary("or", &arbitrary, &is_poison);
            self.bind(either);
        } else {
            self.bind_unless(&is_poison, &frozen);
        }
    }

    /// A variable that only one path initialises, and that is read only after that path.
    pub fn unobserved_undef(&mut self) {
        let (is_unset, ty) = (self.condition(), self.program.any_type());
        let unset = Value::new(ty, self.program.choose(&["undef", "undef", "poison"]));
        let mut join = self.plan_join(vec![(ty, Source::Any)]);
        let initialise = self.fresh("initialise");
        self.arrive_with(&mut join, &[unset]);
        self.branch(&is_unset, &join.label, &initialise);
        self.start_block(&initialise);
        self.arm(&mut join, Self::few_statements);
        let variable = self.finish_join(join).remove(0);
        self.bind_unless(&is_unset, &variable);
    }
}
