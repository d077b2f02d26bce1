//! Types, refined with what makes a use of a value safe, and integer constants.

use std::fmt;

/// The size in bytes of every object.
pub const RECORD_SIZE: u32 = 16;
/// The usual type of an object. It has no padding, under any data layout.
pub const RECORD: &str = "{ i32, i32, i64 }";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Int(u32),
    Float,
    Double,
    Pointer(Access),
    /// The address of a member of the family with this index.
    Code(usize),
}

pub const BOOL: Type = Type::Int(1);
pub const I32: Type = Type::Int(32);
pub const I64: Type = Type::Int(64);

/// What may be done with a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// The bytes behind it: 4, 8 or 16. Its offset in its object is a multiple of this.
    pub size: u32,
    pub nullable: bool,
    pub writable: bool,
    /// Whether it may be returned, or stored in the program's pointer global.
    pub may_escape: bool,
}

impl Access {
    /// The least that allows a load.
    pub const READ: Access = Access { size: 4, nullable: false, writable: false, may_escape: false };
    /// The least that allows a store.
    pub const WRITE: Access = Access { writable: true, ..Access::READ };
    /// A whole object that must not escape.
    pub const LOCAL: Access = Access { size: RECORD_SIZE, ..Access::WRITE };
    /// What the program's pointer global holds.
    pub const ESCAPED: Access = Access { nullable: true, may_escape: true, ..Access::LOCAL };

    pub fn alignment(self) -> u32 {
        self.size.min(8)
    }
}

impl Type {
    /// Whether a value of this type can stand where `wanted` is expected.
    pub fn fits(self, wanted: Type) -> bool {
        match (self, wanted) {
            (Type::Pointer(have), Type::Pointer(want)) => {
                have.size >= want.size
                    && (!have.nullable || want.nullable)
                    && (have.writable || !want.writable)
                    && (have.may_escape || !want.may_escape)
            }
            _ => self == wanted,
        }
    }

    pub fn is_int(self) -> bool {
        matches!(self, Type::Int(_))
    }

    pub fn width(self) -> u32 {
        let Type::Int(width) = self else { panic!("{self} is not an integer type") };
        width
    }

    pub fn access(self) -> Access {
        let Type::Pointer(access) = self else { panic!("{self} is not a data pointer") };
        access
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Int(width) => write!(f, "i{width}"),
            Type::Float => f.write_str("float"),
            Type::Double => f.write_str("double"),
            Type::Pointer(_) | Type::Code(_) => f.write_str("ptr"),
        }
    }
}

/// An operand. It displays with its type, as in `i32 %v1`.
#[derive(Clone, Debug)]
pub struct Value {
    pub ty: Type,
    pub name: String,
}

impl Value {
    pub fn new(ty: Type, name: impl Into<String>) -> Value {
        Value { ty, name: name.into() }
    }

    /// The integer constant with the low bits of `bits`.
    pub fn int(ty: Type, bits: u128) -> Value {
        match ty {
            BOOL => Value::new(ty, (bits & 1 == 1).to_string()),
            _ => Value::new(ty, signed(bits, ty.width()).to_string()),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.name)
    }
}

/// The number whose low `width` bits are set.
pub fn mask(width: u32) -> u128 {
    u128::MAX.checked_shr(128 - width).unwrap_or(0)
}

/// The low `width` bits, read as two's complement.
pub fn signed(bits: u128, width: u32) -> i128 {
    ((bits << (128 - width)) as i128) >> (128 - width)
}

pub const PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

/// Evaluates `icmp`.
pub fn holds(predicate: &str, a: u128, b: u128, width: u32) -> bool {
    let order = if predicate.starts_with('s') {
        signed(a, width).cmp(&signed(b, width))
    } else {
        (a & mask(width)).cmp(&(b & mask(width)))
    };
    match predicate.trim_start_matches(['s', 'u']) {
        "eq" => order.is_eq(),
        "ne" => order.is_ne(),
        "lt" => order.is_lt(),
        "le" => order.is_le(),
        "gt" => order.is_gt(),
        "ge" => order.is_ge(),
        _ => panic!("{predicate} is not a predicate"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constants_wrap_at_their_width() {
        assert_eq!(Value::int(Type::Int(7), 64).to_string(), "i7 -64");
        assert_eq!(Value::int(Type::Int(128), u128::MAX).to_string(), "i128 -1");
        assert!(holds("slt", 64, 0, 7) && holds("ugt", 64, 0, 7) && holds("eq", 128, 0, 7));
    }
}
