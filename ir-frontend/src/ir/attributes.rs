//! What the IR states about functions and values.

#![allow(missing_docs, reason = "flags are named as in the LangRef")]

use std::fmt::{self, Debug};

use ascribe_arith::{FloatClasses, Int};
use ascribe_framework::flags_lattice;
use bitflags::bitflags;

bitflags! {
    /// The attributes of a function or a call that have no value.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FunctionFlags: u32 {
        const NOUNWIND = 1;
        const NOSYNC = 1 << 1;
        const NOFREE = 1 << 2;
        const NORECURSE = 1 << 3;
        const WILLRETURN = 1 << 4;
        const NORETURN = 1 << 5;
        const MUSTPROGRESS = 1 << 6;
        const NOCALLBACK = 1 << 7;
        const CONVERGENT = 1 << 8;
        const NODUPLICATE = 1 << 9;
        const RETURNS_TWICE = 1 << 10;
        const NULL_IS_VALID = 1 << 11;
        const OPTNONE = 1 << 12;
        const OPTSIZE = 1 << 13;
        const MINSIZE = 1 << 14;
        const NAKED = 1 << 15;
        const NOBUILTIN = 1 << 16;
        const BUILTIN = 1 << 17;
        const PRESPLIT_COROUTINE = 1 << 18;
        const SANITIZE_MEMORY = 1 << 19;
        const STRICTFP = 1 << 20;
        const NOCREATEUNDEFORPOISON = 1 << 21;
        /// `"no-builtins"`, or the same for some function: calls in the body may not be taken for the library's.
        const NO_BUILTINS = 1 << 22;
    }

    /// The attributes of a parameter or a result that have no value.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ValueFlags: u16 {
        const NONNULL = 1;
        const NOUNDEF = 1 << 1;
        const NOALIAS = 1 << 2;
        const NOFREE = 1 << 3;
        const RETURNED = 1 << 4;
        const WRITABLE = 1 << 5;
        const BYVAL = 1 << 6;
        /// `inalloca` or `preallocated`.
        const IN_ARGUMENT_MEMORY = 1 << 7;
        /// `sret` or `byref`.
        const POINTS_TO_TYPE = 1 << 8;
        const SWIFT_ERROR = 1 << 9;
        const ALLOC_POINTER = 1 << 10;
        const ALLOC_ALIGN = 1 << 11;
        /// `nest`, `swiftself`, `swiftasync` or `immarg`.
        const RESERVED = 1 << 12;
        /// The callee sees other memory than the caller names.
        const ABI_MEMORY = Self::BYVAL.bits() | Self::IN_ARGUMENT_MEMORY.bits();
    }

    /// How memory may be accessed.
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    pub struct ReadWrite: u8 {
        const READ = 1;
        const WRITE = 2;
    }

    /// The accesses that a `memory` attribute allows: two bits, as in [`ReadWrite`], for each kind of location.
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    pub struct Memory: u16 {
        /// Through pointer arguments.
        const ARGUMENT = 3;
        /// What the module cannot name.
        const INACCESSIBLE = 3 << 2;
        /// `errno`.
        const ERRNO = 3 << 4;
        /// Globals and all else that pointers reach.
        const OTHER = 3 << 6;
        /// A target's own state.
        const TARGET = 15 << 8;
    }

    /// What a `captures` attribute allows. The low half is by the return value, the high half by any other way.
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    pub struct Captures: u8 {
        /// Whether it is null, by any way.
        const ADDRESS_IS_NULL = 0x11;
        /// Its address, by any way.
        const ADDRESS = 0x33;
        /// The right to read through it, by any way.
        const READ_PROVENANCE = 0x44;
        /// The right to read and write through it, by any way.
        const PROVENANCE = 0xcc;
        /// Everything, but only by the return value.
        const RETURNED = 0x0f;
    }
}

flags_lattice!(ReadWrite, Memory, Captures);

impl Memory {
    /// These locations, accessed only in the given ways.
    #[must_use]
    pub fn only(self, ways: ReadWrite) -> Self {
        self & Self::from_bits_retain(u16::from(ways.bits()) * 0x555)
    }

    /// The ways in which any location is accessed.
    pub fn ways(self) -> ReadWrite {
        let any = |way: ReadWrite| if self.only(way).is_empty() { ReadWrite::empty() } else { way };
        any(ReadWrite::READ) | any(ReadWrite::WRITE)
    }
}

impl Captures {
    /// What is captured by other ways than the return value.
    #[must_use]
    pub fn escaping(self) -> Self {
        Self::from_bits_retain((self.bits() >> 4) * 0x11)
    }

    /// What is captured of a pointer through a call's result, if `result` is what is captured of that.
    #[must_use]
    pub fn through(self, result: Self) -> Self {
        Self::from_bits_retain((self.bits() & 0x0f) * 0x11) & result.moved()
    }

    /// What is captured of a pointer, if this is what is captured of one at some distance from it: testing that for
    /// null tests the first for another address.
    #[must_use]
    pub fn moved(self) -> Self {
        self | Self::from_bits_retain((self & Self::ADDRESS_IS_NULL).bits() << 1)
    }
}

impl Debug for ReadWrite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["none", "read", "write", "readwrite"][usize::from(self.bits())])
    }
}

impl Debug for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let default = (*self & Self::OTHER).ways();
        write!(f, "memory({default:?}")?;
        let named = [
            ("argmem", Self::ARGUMENT),
            ("inaccessiblemem", Self::INACCESSIBLE),
            ("errnomem", Self::ERRNO),
            ("target", Self::TARGET),
        ];
        for (name, ways) in named.map(|(name, location)| (name, (*self & location).ways())) {
            if ways != default {
                write!(f, ", {name}: {ways:?}")?;
            }
        }
        f.write_str(")")
    }
}

impl Debug for Captures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |half: u8| {
            let address = ["", "address_is_null", "", "address"][usize::from(half & 3)];
            let provenance = ["", "read_provenance", "", "provenance"][usize::from(half >> 2)];
            let both = [address, provenance].into_iter().filter(|part| !part.is_empty());
            both.collect::<Vec<_>>().join(", ")
        };
        match (list(self.bits() >> 4), list(self.bits() & 15)) {
            (other, returned) if other.is_empty() && returned.is_empty() => f.write_str("captures(none)"),
            (other, returned) if other == returned => write!(f, "captures({other})"),
            (other, returned) if other.is_empty() => write!(f, "captures(ret: {returned})"),
            (other, returned) => write!(f, "captures({other}, ret: {returned})"),
        }
    }
}

/// The attributes of a function or a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FunctionAttributes {
    /// Those without a value.
    pub flags: FunctionFlags,
    /// `memory`.
    pub memory: Memory,
}

impl FunctionAttributes {
    /// Whether all of these flags are set.
    #[inline]
    pub fn has(&self, flags: FunctionFlags) -> bool {
        self.flags.contains(flags)
    }
}

/// The attributes of a parameter or a result, or the metadata of a load.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ValueAttributes {
    /// Those without a value. `NOUNDEF` is also set where `dereferenceable` implies it.
    pub flags: ValueFlags,
    /// The logarithm of `align`.
    pub align: u8,
    /// `dereferenceable`, or the size of the type in `byval` and its kin.
    pub dereferenceable: u64,
    /// `dereferenceable_or_null`.
    pub dereferenceable_or_null: u64,
    /// What `readnone`, `readonly` and `writeonly` leave.
    pub access: ReadWrite,
    /// `captures`.
    pub captures: Captures,
    /// What `nofpclass` leaves.
    pub float_classes: FloatClasses,
    /// The half-open, wrapping intervals of `range`, one of which holds the value; none if nothing is stated.
    pub ranges: Vec<(Int, Int)>,
}

impl Default for ValueAttributes {
    fn default() -> Self {
        Self {
            flags: ValueFlags::empty(),
            align: 0,
            dereferenceable: 0,
            dereferenceable_or_null: 0,
            access: ReadWrite::all(),
            captures: Captures::all(),
            float_classes: FloatClasses::all(),
            ranges: Vec::new(),
        }
    }
}

impl ValueAttributes {
    /// Whether all of these flags are set.
    #[inline]
    pub fn has(&self, flags: ValueFlags) -> bool {
        self.flags.contains(flags)
    }

    /// Whether they turn some values into poison, rather than making them undefined behaviour.
    pub fn may_poison(&self) -> bool {
        self.restricts() && !self.has(ValueFlags::NOUNDEF)
    }

    /// Whether they rule out some values that are well defined.
    pub(crate) fn restricts(&self) -> bool {
        self.has(ValueFlags::NONNULL) || self.align > 0 || !self.ranges.is_empty() || !self.float_classes.is_all()
    }

    /// What holds when both do. Of two ranges, the first is kept.
    pub(crate) fn and(&self, other: &Self) -> Self {
        Self {
            flags: self.flags | other.flags,
            align: self.align.max(other.align),
            dereferenceable: self.dereferenceable.max(other.dereferenceable),
            dereferenceable_or_null: self.dereferenceable_or_null.max(other.dereferenceable_or_null),
            access: self.access & other.access,
            captures: self.captures & other.captures,
            float_classes: self.float_classes & other.float_classes,
            ranges: if self.ranges.is_empty() { &other.ranges } else { &self.ranges }.clone(),
        }
    }
}

/// What `allockind` and its companions say.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Allocator {
    /// Whether it makes a new block, and takes none.
    pub allocates: bool,
    /// Whether it frees the block in its `allocptr` parameter.
    pub frees: bool,
    /// Whether a new block is filled with zeros.
    pub zeroed: bool,
    /// Whether a new block is not initialised.
    pub uninitialized: bool,
    /// The parameters whose product is the size.
    pub size: Option<(u32, Option<u32>)>,
    /// `alloc-family`.
    pub family: Vec<u8>,
}
