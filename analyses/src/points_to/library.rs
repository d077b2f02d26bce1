//! What functions outside the module do with pointers.

use std::collections::BTreeMap;
use std::sync::Arc;

use ascribe_ir::{Call, Captures, FunctionFlags, Ir, Memory, ReadWrite, ValueFlags};
use smallvec::SmallVec;

use Effect::*;

/// One thing that a function does. The numbers are positions of arguments, from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Effect {
    /// It returns a new block or null.
    Allocates {
        /// What the block starts with.
        contents: Fresh,
        /// The one or two arguments whose product is its size.
        size: Option<(u32, Option<u32>)>,
    },
    /// It returns a new block with the contents of this one, or null.
    Reallocates(u32),
    /// It may end the life of this block.
    Frees(u32),
    /// It looks at the bytes there, and nothing that it learns lets a pointer be rebuilt.
    Inspects(u32),
    /// It takes the bytes there anywhere, as `write` does.
    Reads(u32),
    /// It puts any bytes there, as `read` does.
    Writes(u32),
    /// It copies bytes.
    Copies {
        /// Where to.
        to: u32,
        /// Where from.
        from: u32,
        /// How many, if an argument says so exactly.
        length: Option<u32>,
    },
    /// It sets bytes to one value.
    Fills {
        /// Where.
        to: u32,
        /// The value.
        byte: u32,
        /// How many.
        length: u32,
    },
    /// It returns this pointer or null.
    Returns(u32),
    /// It returns null, or some address in the object that this points to.
    ReturnsWithin(u32),
    /// It returns null, or the address of a virtual table's pointer in the object that this points to.
    ReturnsSubobject(u32),
    /// It may store an address, as `strtol` does.
    StoresWithin {
        /// Where.
        to: u32,
        /// The pointer in whose object the address lies.
        within: u32,
    },
    /// It may return any pointer that other code has. This is implied if no effect describes a result.
    ReturnsUnknown,
    /// It returns -1, or a count that is at most this argument, as `read` does.
    CountsUpTo(u32),
    /// It may keep this pointer, and do anything with it.
    Keeps(u32),
    /// It may do what any other code may: use what has escaped, call back, and synchronise.
    RunsOtherCode,
}

/// What a new block holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fresh {
    /// `undef`.
    Uninitialized,
    /// Zeros.
    Zeros,
    /// Anything.
    Unknown,
}

const fn uninitialized(size: u32) -> Effect {
    Allocates { contents: Fresh::Uninitialized, size: Some((size, None)) }
}

const COPY: Effect = Copies { to: 0, from: 1, length: Some(2) };
const FILL: Effect = Fills { to: 0, byte: 1, length: 2 };

/// A name that ends in a dot stands for all that start with it.
const BUILT_IN: &[(&str, &[Effect])] = &[
    ("malloc valloc _Znwm _Znam _Znwj _Znaj _ZnwmSt11align_val_t _ZnamSt11align_val_t", &[uninitialized(0)]),
    ("_ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t", &[uninitialized(0), Inspects(1)]),
    ("aligned_alloc memalign", &[uninitialized(1)]),
    ("calloc", &[Allocates { contents: Fresh::Zeros, size: Some((0, Some(1))) }]),
    ("strdup strndup", &[Allocates { contents: Fresh::Unknown, size: None }, Reads(0)]),
    ("realloc reallocarray", &[Reallocates(0), Frees(0)]),
    ("free _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZdlPvj _ZdaPvj", &[Frees(0)]),
    ("_ZdlPvSt11align_val_t _ZdaPvSt11align_val_t _ZdlPvmSt11align_val_t _ZdaPvmSt11align_val_t", &[Frees(0)]),
    ("llvm.memcpy. llvm.memmove.", &[COPY]),
    ("memcpy memmove __memcpy_chk __memmove_chk", &[COPY, Returns(0)]),
    ("mempcpy", &[COPY, ReturnsWithin(0)]),
    ("llvm.memset.", &[FILL]),
    ("memset __memset_chk", &[FILL, Returns(0)]),
    ("strcpy strncpy strcat strncat __strcpy_chk __strcat_chk", &[Writes(0), Inspects(0), Reads(1), Returns(0)]),
    ("stpcpy stpncpy", &[Writes(0), Reads(1), ReturnsWithin(0)]),
    ("strlen strnlen wcslen malloc_usable_size atoi atol atoll atof", &[Inspects(0)]),
    ("strcmp strncmp strcasecmp strncasecmp strcoll strspn strcspn memcmp bcmp", &[Inspects(0), Inspects(1)]),
    ("strchr strrchr memchr memrchr", &[Inspects(0), ReturnsWithin(0)]),
    ("strstr strpbrk", &[Inspects(0), Inspects(1), ReturnsWithin(0)]),
    ("strtol strtoll strtoul strtoull strtod strtof strtold", &[Inspects(0), StoresWithin { to: 1, within: 0 }]),
    ("read pread pread64", &[Writes(1), CountsUpTo(2), RunsOtherCode]),
    ("write pwrite pwrite64", &[Reads(1), CountsUpTo(2), RunsOtherCode]),
    ("getrandom", &[Writes(0), CountsUpTo(1), RunsOtherCode]),
    ("abs labs llabs isalpha isdigit isspace tolower toupper rand srand", &[]),
    ("__dynamic_cast", &[Inspects(0), Inspects(1), Inspects(2), ReturnsSubobject(0)]),
    ("llvm.threadlocal.address. llvm.launder.invariant.group. llvm.strip.invariant.group.", &[Returns(0)]),
    ("llvm.ptrmask.", &[ReturnsWithin(0)]),
    ("llvm.objectsize. llvm.prefetch.", &[Inspects(0)]),
    ("llvm.invariant.start.", &[Inspects(1)]),
];

/// A table of functions that the module only declares.
///
/// An entry promises all that a call does to the program's memory, `errno` aside, and that it runs no code of the
/// module unless it says so. It is passed over if the call is `nobuiltin` and not `builtin`, or has a pointer argument
/// that no effect names. Without an entry, `allockind` and the attributes of a `nocallback` function are used.
///
/// ```
/// use ascribe_analyses::points_to::{Effect, Fresh, Library};
///
/// let library = Library::default()
///     .with("g_malloc0", [Effect::Allocates { contents: Fresh::Zeros, size: Some((0, None)) }])
///     .with("g_free", [Effect::Frees(0)]);
/// assert_eq!(library.entry("g_free"), Some(&[Effect::Frees(0)][..]));
/// ```
#[derive(Clone, Debug)]
pub struct Library(Arc<BTreeMap<Box<str>, Box<[Effect]>>>);

impl Default for Library {
    /// The allocators and the string functions of C and C++, and LLVM's intrinsics on pointers.
    fn default() -> Self {
        let entries = BUILT_IN
            .iter()
            .flat_map(|&(names, effects)| names.split(' ').map(move |name| (name.into(), effects.into())));
        Self(Arc::new(entries.collect()))
    }
}

/// What one call does.
pub type Effects = SmallVec<[Effect; 4]>;

impl Library {
    /// Adds an entry, or replaces one.
    #[must_use]
    pub fn with(mut self, name: &str, effects: impl IntoIterator<Item = Effect>) -> Self {
        Arc::make_mut(&mut self.0).insert(name.into(), effects.into_iter().collect());
        self
    }

    /// The entry for a name.
    pub fn entry(&self, name: &str) -> Option<&[Effect]> {
        let prefixes = name.match_indices('.').map(|(dot, _)| &name[..=dot]);
        std::iter::once(name).chain(prefixes).find_map(|name| self.0.get(name)).map(|effects| &effects[..])
    }

    /// What a direct call of a declaration does; `None` if it may do anything, or is no such call.
    pub fn effects(&self, ir: &Ir, call: Call) -> Option<Effects> {
        let (callee, declared) = (ir[call].callee.filter(|&callee| !ir[callee].has_body())?, ir.effects(call));
        let is_forbidden =
            declared.has(FunctionFlags::NOBUILTIN) || ir.effects(ir[call].caller).has(FunctionFlags::NO_BUILTINS);
        let is_builtin = declared.has(FunctionFlags::BUILTIN) || ir[callee].intrinsic.is_some() || !is_forbidden;
        let listed = self.entry(ir.name(callee)).map(Effects::from).into_iter().chain(of_allocator(ir, call));
        let mut effects =
            listed.filter(|_| is_builtin).find(|effects| fit(ir, call, effects)).or_else(|| of_attributes(ir, call))?;
        if ir.holds_pointers(ir[ir[call].value].ty) && !effects.iter().any(|effect| effect.gives_result()) {
            effects.push(ReturnsUnknown);
        }
        Some(effects)
    }
}

impl Effect {
    /// The position of the argument through which it writes.
    pub fn destination(self) -> Option<u32> {
        match self {
            Writes(to) | Copies { to, .. } | Fills { to, .. } | StoresWithin { to, .. } => Some(to),
            _ => None,
        }
    }

    fn gives_result(self) -> bool {
        matches!(
            self,
            Allocates { .. } | Reallocates(_) | Returns(_) | ReturnsWithin(_) | ReturnsSubobject(_) | ReturnsUnknown
        )
    }

    fn pointers(self) -> [Option<u32>; 2] {
        match self {
            Reallocates(one) | Frees(one) | Inspects(one) | Reads(one) | Writes(one) | Keeps(one) => [Some(one), None],
            Returns(one) | ReturnsWithin(one) | ReturnsSubobject(one) | Fills { to: one, .. } => [Some(one), None],
            Copies { to, from: other, .. } | StoresWithin { to, within: other } => [Some(to), Some(other)],
            Allocates { .. } | ReturnsUnknown | CountsUpTo(_) | RunsOtherCode => [None, None],
        }
    }

    fn numbers(self) -> [Option<u32>; 2] {
        match self {
            Allocates { size: Some((size, count)), .. } => [Some(size), count],
            Copies { length, .. } => [length, None],
            CountsUpTo(count) => [Some(count), None],
            Fills { byte, length, .. } => [Some(byte), Some(length)],
            _ => [None, None],
        }
    }
}

/// Whether the call has the shape that the effects speak of.
fn fit(ir: &Ir, call: Call, effects: &[Effect]) -> bool {
    let type_at = |position: u32| ir.arguments(call).get(position as usize).map(|&argument| ir[argument].ty);
    let pointers = || effects.iter().flat_map(|effect| effect.pointers()).flatten();
    let mut numbers = effects.iter().flat_map(|effect| effect.numbers()).flatten();
    let is_named = |position| pointers().any(|named| named == position);
    pointers().all(|position| type_at(position).is_some_and(|ty| ty.is_pointer()))
        && numbers.all(|position| type_at(position).is_some_and(|ty| ty.is_int()))
        && pointer_arguments(ir, call).all(is_named)
        && (ir[ir[call].value].ty.is_pointer() || !effects.iter().any(|effect| effect.gives_result()))
}

fn pointer_arguments(ir: &Ir, call: Call) -> impl Iterator<Item = u32> {
    (0..)
        .zip(ir.arguments(call))
        .filter(|&(_, &argument)| ir.holds_pointers(ir[argument].ty))
        .map(|(position, _)| position)
}

fn other_code(ir: &Ir, call: Call) -> Option<Effect> {
    ir.effects(call).memory.intersects(Memory::OTHER).then_some(RunsOtherCode)
}

fn of_allocator(ir: &Ir, call: Call) -> Option<Effects> {
    let allocator = ir[ir[call].callee?].allocator.as_ref()?;
    let block = pointer_arguments(ir, call)
        .find(|&position| ir.declared_argument(call, position).has(ValueFlags::ALLOC_POINTER));
    let contents = match (allocator.zeroed, allocator.uninitialized) {
        (true, _) => Fresh::Zeros,
        (_, true) => Fresh::Uninitialized,
        _ => Fresh::Unknown,
    };
    let effect = match block {
        None if allocator.allocates => Allocates { contents, size: allocator.size },
        Some(block) if allocator.frees && !ir[ir[call].value].ty.is_data() => Frees(block),
        _ => return None,
    };
    Some([effect].into_iter().chain(other_code(ir, call)).collect())
}

/// A function that may call back could pass on even a pointer that it does not capture.
fn of_attributes(ir: &Ir, call: Call) -> Option<Effects> {
    ir.effects(call).has(FunctionFlags::NOCALLBACK).then_some(())?;
    let mut effects = Effects::from_iter(other_code(ir, call));
    for position in pointer_arguments(ir, call) {
        let declared = ir.declared_argument(call, position);
        let access = declared.access & (ir.effects(call).memory & Memory::ARGUMENT).ways();
        let is_kept =
            declared.captures.intersects(Captures::PROVENANCE | (Captures::ADDRESS - Captures::ADDRESS_IS_NULL));
        effects.extend((is_kept || declared.flags.intersects(ValueFlags::ABI_MEMORY)).then_some(Keeps(position)));
        effects.extend(access.contains(ReadWrite::READ).then_some(Reads(position)));
        effects.extend(access.contains(ReadWrite::WRITE).then_some(Writes(position)));
    }
    Some(effects)
}
