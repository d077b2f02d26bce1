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
    /// Whether it is a variable that starts with the initializer here, whichever definition the linker takes.
    pub is_final: bool,
    pub(crate) open: bool,
    pub(crate) initializer: Option<Initializer>,
    pub(crate) initial_parts: Box<[InitialPart]>,
}

/// A stretch of an initializer that is not zero. See [`Ir::initial_parts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct InitialPart {
    /// Where it starts.
    pub offset: u64,
    /// Unless this is zero, it lies at some multiple of it from there, in a long array.
    pub stride: u32,
    /// In bytes; zero if that is not known.
    pub size: u32,
    /// The constant, if it is a pointer.
    pub pointer: Option<Val>,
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
    /// Whether a variable's initial contents were read: it is constant or not [open](Self::is_open), and nothing outside sets it.
    pub fn has_initializer(&self, variable: Symbol) -> bool {
        self[variable].initializer.is_some()
    }

    /// Whether a variable [has an initializer](Self::has_initializer) of nothing but zeros.
    pub fn is_zero_initialized(&self, variable: Symbol) -> bool {
        self[variable].initializer.as_ref().is_some_and(|all| all.parts.is_empty() && all.bytes.is_empty())
    }

    /// The pointers and the other data in a variable's initializer, whatever its size and its linkage.
    pub fn initial_parts(&self, variable: Symbol) -> &[InitialPart] {
        &self[variable].initial_parts
    }

    /// What a load of a scalar that takes `size` bytes finds in a variable before anything is stored there.
    pub fn initial(&self, variable: Symbol, offset: u64, ty: Type, size: u32) -> Constant {
        let end = offset.saturating_add(size.into());
        let Some(initializer) = self[variable].initializer.as_ref().filter(|_| end <= self[variable].size) else {
            return Constant::Unknown;
        };
        let parts = &initializer.parts;
        if let Some(&(start, stop, value)) =
            parts.get(parts.partition_point(|part| part.1 <= offset)).filter(|part| part.0 < end)
        {
            let Some(value) = value.filter(|_| start == offset) else { return Constant::Unknown };
            // A virtual table holds its offsets as pointers.
            return match (self.constant(value), ty) {
                (Some(stated), _) if self[value].ty == ty => stated.clone(),
                (Some(Constant::Null), Type::Int(_)) if stop == end && self[value].ty == Type::Pointer(0) => {
                    self.decode(ty, size, |_| 0)
                }
                (Some(&Constant::Absolute(bits)), Type::Int(64)) if stop == end => {
                    Constant::Number(Number::Int(Int::new(64, bits)))
                }
                _ => Constant::Unknown,
            };
        }
        self.decode(ty, size, |position| initializer.bytes.get(offset as usize + position).copied().unwrap_or(0))
    }

    /// What a load of a scalar that takes `size` bytes finds `offset` bytes into a stored constant.
    pub fn piece(&self, stored: &Constant, offset: u32, ty: Type, size: u32) -> Constant {
        let (bits, width) = match stored {
            Constant::Undef | Constant::Poison => return stored.clone(),
            Constant::Number(Number::Int(int)) if int.width() <= 64 => (int.to_u64(), int.width()),
            Constant::Number(Number::Float(float)) => (Some(float.bits()), float.format().width()),
            _ => (None, 0),
        };
        let length = usize::from(width / 8);
        let Some(bits) = bits.filter(|_| width % 8 == 0 && offset as usize + size as usize <= length) else {
            return Constant::Unknown;
        };
        let significance = |position: usize| if self.big_endian { length - 1 - position } else { position };
        self.decode(ty, size, |position| bits.to_le_bytes()[significance(offset as usize + position)])
    }

    /// The scalar of `size` bytes that lies in memory with these, by their distance from its start.
    pub fn decode(&self, ty: Type, size: u32, byte_at: impl Fn(usize) -> u8) -> Constant {
        let mut words = smallvec::SmallVec::<[u64; 2]>::from_elem(0, size.div_ceil(8) as usize);
        for position in 0..size as usize {
            let from = if self.big_endian { size as usize - 1 - position } else { position };
            words[position / 8] |= u64::from(byte_at(from)) << (position % 8 * 8);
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
