//! Functions and global variables as things with addresses.

use std::sync::Arc;

use ascribe_arith::{Float, Int, Number};

use super::{Constant, Func, Ir, Symbol, Type, Val};

/// A function or a global variable.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GlobalSymbol {
    /// Without the `@`. Bytes that are not UTF-8 are replaced.
    pub name: Arc<str>,
    /// The constant that is its address.
    pub address: Val,
    /// The function that it is, if it is one.
    pub function: Option<Func>,
    /// Whether anything but this module's instructions may use it: it is visible outside, has a section, or is named
    /// by an initializer, an alias or a constant that is not modelled.
    pub exposed: bool,
    /// Whether its address may be null.
    pub nullable: bool,
    /// Whether no other symbol can share its address.
    pub distinct: bool,
    /// Whether each thread has its own.
    pub thread_local: bool,
    /// Whether it is a variable marked `constant`.
    pub constant: bool,
    /// A variable's size in bytes; zero for a function, or if unknown.
    pub size: u64,
    /// Its alignment's logarithm.
    pub align: u8,
    pub(crate) initializer: Option<Initializer>,
}

/// What a variable starts with, where no other module can change that.
#[derive(Clone, Debug, Default)]
pub(crate) struct Initializer {
    /// Zero beyond their end.
    pub bytes: Vec<u8>,
    /// The parts that are not plain bytes, by rising offset: start, end and value.
    pub parts: Vec<(u64, u64, Option<Val>)>,
}

impl Ir {
    /// Whether a variable's initial contents were read: it is constant or not exposed, and nothing outside sets it.
    pub fn has_initializer(&self, variable: Symbol) -> bool {
        self[variable].initializer.is_some()
    }

    /// What a load of a scalar that takes `size` bytes finds in a variable before anything is stored there.
    pub fn initial(&self, variable: Symbol, offset: u64, ty: Type, size: u32) -> Constant {
        let end = offset.saturating_add(size.into());
        let Some(initializer) = self[variable].initializer.as_ref().filter(|_| end <= self[variable].size) else {
            return Constant::Unknown;
        };
        let parts = &initializer.parts;
        if let Some(&(start, _, value)) =
            parts.get(parts.partition_point(|part| part.1 <= offset)).filter(|part| part.0 < end)
        {
            let whole = value.filter(|&value| start == offset && self[value].ty == ty);
            return whole.and_then(|value| self.constant(value)).cloned().unwrap_or(Constant::Unknown);
        }
        let mut words = smallvec::SmallVec::<[u64; 2]>::from_elem(0, size.div_ceil(8) as usize);
        for position in 0..size as usize {
            let from = if self.big_endian { size as usize - 1 - position } else { position };
            let byte = initializer.bytes.get(offset as usize + from).copied().unwrap_or(0);
            words[position / 8] |= u64::from(byte) << (position % 8 * 8);
        }
        let zero = words.iter().all(|&word| word == 0);
        match ty {
            Type::Int(width) if zero || u32::from(width) == size * 8 => {
                Constant::Number(Number::Int(Int::from_words(width, &words)))
            }
            Type::Float(format) => Constant::Number(Number::Float(Float::from_bits(format, words[0]))),
            Type::Pointer(0) if zero => Constant::Null,
            _ => Constant::Unknown,
        }
    }
}
