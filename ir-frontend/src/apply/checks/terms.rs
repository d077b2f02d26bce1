//! Instructions that compute a [`Term`].

use ascribe_arith::{FloatFormat, Int, Op, Predicate};

use crate::apply::Editor;
use crate::check::Node;
use crate::llvm::codes::opcode;
use crate::llvm::{self, UNNAMED, Value};
use crate::{Term, Type, Val};

impl Editor<'_> {
    /// A scalar as an integer. It is frozen, so that all parts of a condition see one choice of any undefined bits.
    pub(super) fn bits_of(&self, value: Val) -> Value {
        let frozen = llvm::build_freeze(self.builder, self.handle(self.ir.original(value)), UNNAMED);
        match self.ir[value].ty {
            Type::Pointer(_) => self.cast(opcode::PTR_TO_INT, frozen, 64),
            Type::Float(format) => self.cast(opcode::BIT_CAST, frozen, format.width().into()),
            _ => frozen,
        }
    }

    /// The high half, the low half and the double that the runtime prints. Those that a type does not need are zero.
    pub(super) fn printed(&self, checked: Option<(Val, Value)>) -> [Value; 3] {
        let double = llvm::double_type(self.context);
        let (zero, no_float) = (self.int(Int::zero(64)), llvm::const_null(double));
        let Some((value, bits)) = checked else { return [zero, zero, no_float] };
        match self.ir[value].ty {
            Type::Float(FloatFormat::Double) => [zero, zero, self.handle(self.ir.original(value))],
            Type::Float(FloatFormat::Single) => {
                let float = self.handle(self.ir.original(value));
                [zero, zero, llvm::build_cast(self.builder, opcode::FP_EXT, float, double, UNNAMED)]
            }
            Type::Int(width @ 65..) => {
                let high = self.binary(opcode::LSHR, bits, self.int(Int::new(width, 64)));
                [self.resize(high, 64, false), self.resize(bits, 64, false), no_float]
            }
            ty => [zero, self.resize(bits, 64, matches!(ty, Type::Int(2..))), no_float],
        }
    }

    /// An `i1`.
    pub(super) fn condition(&self, term: &Term, checked: Value) -> Value {
        let value = self.term(term, checked);
        if width(value) == 1 {
            value
        } else {
            self.compare(Predicate::Ne, value, llvm::const_null(llvm::type_of(value)))
        }
    }

    fn term(&self, term: &Term, checked: Value) -> Value {
        let combine = |code, terms: &[Term], empty| {
            let conditions = terms.iter().map(|term| self.condition(term, checked));
            conditions
                .reduce(|all, next| self.binary(code, all, next))
                .unwrap_or_else(|| self.int(Int::from_bool(empty)))
        };
        match &term.0 {
            Node::Checked => checked,
            Node::Value(value) => self.bits_of(*value),
            Node::Int(int) => self.int(int.clone()),
            Node::Any(terms) => combine(opcode::OR, terms, false),
            Node::All(terms) => combine(opcode::AND, terms, true),
            &Node::Remainder { ref dividend, divisor, signed } => {
                let dividend = self.term(dividend, checked);
                let wide = self.resize(dividend, width(dividend).max(64), signed);
                let (code, by) = (if signed { opcode::SREM } else { opcode::UREM }, Int::new(64, divisor.into()));
                if divisor == 0 { wide } else { self.binary(code, wide, self.resize(self.int(by), width(wide), false)) }
            }
            Node::Binary(op, sides) => {
                let left = self.term(&sides[0], checked);
                let right = self.resize(self.term(&sides[1], checked), width(left), true);
                let code = match *op {
                    Op::ICmp(predicate) => return self.compare(predicate, left, right),
                    Op::Add => opcode::ADD,
                    Op::Sub => opcode::SUB,
                    Op::Mul => opcode::MUL,
                    Op::And => opcode::AND,
                    Op::Or => opcode::OR,
                    Op::Xor => opcode::XOR,
                    _ => unreachable!("no term has {op:?}"),
                };
                self.binary(code, left, right)
            }
        }
    }

    fn compare(&self, predicate: Predicate, left: Value, right: Value) -> Value {
        llvm::build_icmp(self.builder, llvm::codes::of_predicate(predicate), left, right, UNNAMED)
    }

    pub(super) fn binary(&self, code: u32, left: Value, right: Value) -> Value {
        llvm::build_binary(self.builder, code, left, right, UNNAMED)
    }

    /// To the same width, LLVM builds nothing.
    pub(super) fn resize(&self, value: Value, to: u32, signed: bool) -> Value {
        let extension = if signed { opcode::SEXT } else { opcode::ZEXT };
        self.cast(if to < width(value) { opcode::TRUNC } else { extension }, value, to)
    }

    fn cast(&self, code: u32, value: Value, to: u32) -> Value {
        llvm::build_cast(self.builder, code, value, llvm::int_type(self.context, to), UNNAMED)
    }
}

fn width(integer: Value) -> u32 {
    llvm::int_width(llvm::type_of(integer))
}
