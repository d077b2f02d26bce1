//! Constants and the initializers of variables.

use ascribe_arith::{Float, Int, Number};

use super::Lowering;
use crate::llvm::codes::{opcode, type_kind, value_kind};
use crate::{Constant, Initializer, Type, Val, llvm};

/// The largest initializer that is read, unless it is all zeros.
const MAX_INITIALIZER_BYTES: u64 = 1 << 16;

pub(super) fn integer(constant: llvm::Value, width: u16) -> Int {
    if width <= 64 {
        return Int::new(width, llvm::int_value(constant));
    }
    // The C API gives wider integers only as text.
    let text = llvm::take_message(llvm::print_value(constant));
    text.rsplit(' ').next().and_then(|digits| Int::parse(width, digits)).expect("LLVM prints integers in decimal")
}

impl Lowering {
    /// The id of an operand.
    #[inline]
    pub(super) fn value(&mut self, handle: llvm::Value) -> Val {
        self.value_of_kind(handle, llvm::value_kind(handle))
    }

    #[inline]
    pub(super) fn value_of_kind(&mut self, handle: llvm::Value, kind: u32) -> Val {
        match kind {
            // The C API has no kind for `no_cfi` and `dso_local_equivalent`, and calls them instructions.
            value_kind::INSTRUCTION | value_kind::ARGUMENT => {
                self.locals.get(&handle).copied().unwrap_or_else(|| self.shared(handle, value_kind::INSTRUCTION))
            }
            kind => self.shared(handle, kind),
        }
    }

    fn shared(&mut self, handle: llvm::Value, kind: u32) -> Val {
        self.constants.get(&handle).copied().unwrap_or_else(|| self.constant(handle, kind))
    }

    fn constant(&mut self, handle: llvm::Value, kind: u32) -> Val {
        let ty = self.types.of(handle);
        let constant = match (kind, ty) {
            (value_kind::CONSTANT_INT, Type::Int(width)) => Constant::Number(Number::Int(integer(handle, width))),
            (value_kind::CONSTANT_FP, Type::Float(format)) => {
                Float::from_f64(format, llvm::float_value(handle, &mut 0))
                    .map_or(Constant::Defined, |float| Constant::Number(Number::Float(float)))
            }
            (value_kind::CONSTANT_POINTER_NULL, _) => Constant::Null,
            (value_kind::UNDEF_VALUE, _) => Constant::Undef,
            (value_kind::POISON_VALUE, _) => Constant::Poison,
            (value_kind::CONSTANT_EXPR, Type::Pointer(_)) => {
                self.pointer_expression(handle).unwrap_or(Constant::Unknown)
            }
            (value_kind::CONSTANT_INT | value_kind::CONSTANT_FP | value_kind::BLOCK_ADDRESS, _) => Constant::Defined,
            (
                value_kind::CONSTANT_AGGREGATE_ZERO
                | value_kind::CONSTANT_DATA_ARRAY
                | value_kind::CONSTANT_DATA_VECTOR,
                _,
            ) => Constant::Defined,
            _ => Constant::Unknown,
        };
        let value = self.ir.add_stated(constant, ty);
        self.handles.set(value, handle);
        self.constants.insert(handle, value);
        self.new_constants.push((handle, value));
        value
    }

    fn pointer_expression(&mut self, expression: llvm::Value) -> Option<Constant> {
        let operand = llvm::nth(expression, 0);
        match (llvm::const_opcode(expression), llvm::value_kind(operand)) {
            (opcode::GET_ELEMENT_PTR, value_kind::GLOBAL_VARIABLE) => {
                let &Constant::Address(symbol, 0, address) = self.ir.constant(self.constants[&operand])? else {
                    return None;
                };
                let offset = u64::try_from(self.types.offset(expression).fixed()?).ok()?;
                (offset <= self.ir[symbol].size && !self.ir[symbol].nullable)
                    .then_some(Constant::Address(symbol, offset, address))
            }
            (opcode::INT_TO_PTR, value_kind::CONSTANT_INT) => {
                let address = integer(operand, self.types.of(operand).width()?).to_u64()?;
                // Pointers may be narrower than the integer, but not than this.
                (address as u16 != 0).then_some(Constant::Absolute(address))
            }
            _ => None,
        }
    }

    pub(super) fn initializer(&mut self, constant: llvm::Value, size: u64) -> Option<Initializer> {
        let mut initializer = Initializer::default();
        let mut pending = vec![(0, constant)];
        while let Some((offset, constant)) = pending.pop() {
            let ty = llvm::type_of(constant);
            let end = offset + u64::from(self.types.access_size(ty));
            let mut write = |bytes: &[u8]| {
                initializer.bytes.resize(offset as usize, 0);
                initializer.bytes.extend(bytes);
            };
            match llvm::value_kind(constant) {
                value_kind::CONSTANT_AGGREGATE_ZERO => {}
                _ if size > MAX_INITIALIZER_BYTES => return None,
                value_kind::CONSTANT_DATA_ARRAY if self.is_packed_as_here(ty) => {
                    write(&llvm::bytes(|len| llvm::raw_data(constant, len)))
                }
                value_kind::CONSTANT_ARRAY | value_kind::CONSTANT_STRUCT => {
                    let stride = if llvm::type_kind(ty) == type_kind::ARRAY {
                        self.types.size(llvm::element_type(ty))
                    } else {
                        None
                    };
                    pending.extend((0..llvm::operand_count(constant) as u32).rev().map(|position| {
                        let inner = stride.map_or_else(
                            || self.types.field_offset(ty, position),
                            |stride| stride * u64::from(position),
                        );
                        (offset + inner, llvm::nth(constant, position))
                    }));
                }
                value_kind::CONSTANT_INT if matches!(self.types.lower(ty), Type::Int(8 | 16 | 32 | 64)) => {
                    let mut bytes = llvm::int_value(constant).to_le_bytes()[..(end - offset) as usize].to_vec();
                    if self.ir.big_endian {
                        bytes.reverse();
                    }
                    write(&bytes);
                }
                _ => initializer.parts.push((
                    offset,
                    end,
                    self.types.lower(ty).is_scalar().then(|| self.value(constant)),
                )),
            }
        }
        Some(initializer)
    }

    /// Whether the target lays an array out as LLVM stores it on this machine.
    fn is_packed_as_here(&mut self, array: llvm::Type) -> bool {
        let element = llvm::element_type(array);
        let size = self.types.access_size(element);
        self.types.size(element) == Some(size.into())
            && (size == 1 || self.ir.big_endian == cfg!(target_endian = "big"))
    }
}
