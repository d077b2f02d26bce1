//! Types, their sizes and the offsets of `getelementptr`.

use ascribe_arith::{FloatFormat, MAX_WIDTH};
use hashbrown::{HashMap, HashSet};

use crate::llvm::codes::{gep_flag, type_kind, value_kind};
use crate::llvm::{self, Type as LlvmType};
use crate::{Offset, Pooled, Type};

#[derive(Clone)]
pub(super) struct Types {
    layout: llvm::TargetData,
    /// The narrowest index width in the data layout. Offsets that could wrap in it are not followed.
    index_bits: u32,
    known: HashMap<LlvmType, (Type, Option<u64>)>,
    signatures: HashMap<(LlvmType, u32), Pooled>,
    /// The vectors and aggregates so far that have a pointer in them.
    pub with_pointers: HashSet<Type>,
}

impl Types {
    pub fn new(module: llvm::Module) -> Self {
        let text = String::from_utf8_lossy(&llvm::c_bytes(llvm::data_layout_text(module))).into_owned();
        // A pointer's entry is `p[space]:size:abi[:preferred[:index]]`.
        let pointers =
            text.split('-').filter(|entry| entry.starts_with('p')).map(|entry| entry.split(':').collect::<Vec<_>>());
        let index_bits = pointers.filter_map(|parts| parts.get(4).or(parts.get(1))?.parse().ok()).fold(64, u32::min);
        let (known, signatures, with_pointers) = Default::default();
        Self { layout: llvm::data_layout(module), index_bits, known, signatures, with_pointers }
    }

    #[inline]
    pub fn of(&mut self, value: llvm::Value) -> Type {
        self.lower(llvm::type_of(value))
    }

    #[inline]
    pub fn lower(&mut self, ty: LlvmType) -> Type {
        self.look_up(ty).0
    }

    /// The distance between two in an array, if that is a constant.
    #[inline]
    pub fn size(&mut self, ty: LlvmType) -> Option<u64> {
        self.look_up(ty).1
    }

    /// The bytes that an access touches, or zero.
    pub fn access_size(&mut self, ty: LlvmType) -> u32 {
        match self.look_up(ty) {
            (Type::Int(width), _) => u32::from(width).div_ceil(8),
            (_, Some(_)) => llvm::store_size(self.layout, ty).try_into().unwrap_or(0),
            (_, None) => 0,
        }
    }

    pub fn holds_pointers(&mut self, ty: LlvmType) -> bool {
        let lowered = self.lower(ty);
        lowered.is_pointer() || self.with_pointers.contains(&lowered)
    }

    pub fn abi_alignment(&mut self, ty: LlvmType) -> u32 {
        self.size(ty).map_or(1, |_| llvm::abi_alignment(self.layout, ty))
    }

    pub fn field_offset(&self, structure: LlvmType, field: u32) -> u64 {
        llvm::field_offset(self.layout, structure, field)
    }

    pub fn signature(&mut self, ty: LlvmType, convention: u32) -> Pooled {
        let fresh = Pooled(self.signatures.len() as u32);
        *self.signatures.entry((ty, convention)).or_insert(fresh)
    }

    #[inline]
    fn look_up(&mut self, ty: LlvmType) -> (Type, Option<u64>) {
        self.known.get(&ty).copied().unwrap_or_else(|| self.learn(ty))
    }

    #[cold]
    fn learn(&mut self, ty: LlvmType) -> (Type, Option<u64>) {
        let kind = llvm::type_kind(ty);
        // LLVM ends the process when asked for the size of a scalable type.
        let fixed = llvm::is_sized(ty) != 0
            && match kind {
                type_kind::SCALABLE_VECTOR | type_kind::TARGET_EXT => false,
                type_kind::ARRAY => self.size(llvm::element_type(ty)).is_some(),
                type_kind::STRUCT => {
                    (0..llvm::field_count(ty)).all(|field| self.size(llvm::field_type(ty, field)).is_some())
                }
                _ => true,
            };
        let has_pointer = match kind {
            type_kind::ARRAY | type_kind::VECTOR | type_kind::SCALABLE_VECTOR => {
                self.holds_pointers(llvm::element_type(ty))
            }
            type_kind::STRUCT => {
                (0..llvm::field_count(ty)).any(|field| self.holds_pointers(llvm::field_type(ty, field)))
            }
            _ => false,
        };
        let fresh = Pooled(self.known.len() as u32);
        self.with_pointers.extend(has_pointer.then_some(Type::Other(fresh)));
        let lowered = match kind {
            type_kind::VOID => Type::Void,
            type_kind::INTEGER if llvm::int_width(ty) <= MAX_WIDTH.into() => Type::Int(llvm::int_width(ty) as u16),
            type_kind::HALF => Type::Float(FloatFormat::Half),
            type_kind::BFLOAT => Type::Float(FloatFormat::BFloat),
            type_kind::FLOAT => Type::Float(FloatFormat::Single),
            type_kind::DOUBLE => Type::Float(FloatFormat::Double),
            type_kind::POINTER => Type::Pointer(llvm::address_space(ty)),
            type_kind::LABEL | type_kind::METADATA | type_kind::TOKEN | type_kind::TARGET_EXT => Type::Special(fresh),
            _ => Type::Other(fresh),
        };
        *self.known.entry(ty).or_insert((lowered, fixed.then(|| llvm::allocation_size(self.layout, ty))))
    }

    /// Sums the indices of a `getelementptr` on one pointer.
    pub fn offset(&mut self, gep: llvm::Value) -> Offset {
        let unknown = any_offset(gep);
        self.sum_indices(gep, Offset { stride: 0, ..unknown }).unwrap_or(unknown)
    }

    fn sum_indices(&mut self, gep: llvm::Value, mut offset: Offset) -> Option<Offset> {
        let mut ty = llvm::gep_type(gep);
        for (position, index) in llvm::operands(gep).enumerate().skip(1) {
            let is_constant = llvm::value_kind(index) == value_kind::CONSTANT_INT
                && self.of(index).width().is_some_and(|width| width <= 64);
            let constant = is_constant.then(|| llvm::signed_value(index));
            let step = if position > 1 && llvm::type_kind(ty) == type_kind::STRUCT {
                let (structure, field) = (ty, constant? as u32);
                self.size(structure)?;
                ty = llvm::field_type(structure, field);
                self.field_offset(structure, field).try_into().ok()?
            } else {
                if position > 1 {
                    // Elements of vectors may be narrower than their allocation.
                    (llvm::type_kind(ty) != type_kind::VECTOR).then_some(())?;
                    ty = llvm::element_type(ty);
                }
                let size = self.size(ty)?;
                if constant.is_none() && size != 0 {
                    offset.index = if offset.stride == 0 { u8::try_from(position).unwrap_or(0) } else { 0 };
                    offset.stride = greatest_common_divisor(offset.stride, size.try_into().ok()?);
                }
                constant.unwrap_or(0).checked_mul(size.try_into().ok()?)?
            };
            offset.constant = offset.constant.checked_add(step)?;
        }
        // Room for the steps that `Ir::base` adds up.
        (offset.constant.unsigned_abs() < 1 << self.index_bits.saturating_sub(6)).then_some(offset)
    }
}

/// A `getelementptr` by its flags alone, which may move any distance.
pub(super) fn any_offset(gep: llvm::Value) -> Offset {
    let flags = llvm::gep_flags(gep);
    Offset {
        constant: 0,
        stride: 1,
        index: 0,
        in_bounds: flags & gep_flag::IN_BOUNDS != 0,
        may_poison: flags & (gep_flag::IN_BOUNDS | gep_flag::NUSW | gep_flag::NUW) != 0,
        no_unsigned_wrap: flags & gep_flag::NUW != 0,
    }
}

pub(super) fn greatest_common_divisor(a: u32, b: u32) -> u32 {
    if a == 0 { b } else { greatest_common_divisor(b % a, a) }
}

/// The address space in the data layout's entry with this letter: `A` for the stack, `P` for functions.
pub(super) fn address_space(module: llvm::Module, letter: u8) -> u32 {
    let layout = llvm::c_bytes(llvm::data_layout_text(module));
    let number = layout.split(|&byte| byte == b'-').find_map(|entry| entry.strip_prefix(&[letter]));
    number.and_then(|number| str::from_utf8(number).ok()?.parse().ok()).unwrap_or(0)
}
