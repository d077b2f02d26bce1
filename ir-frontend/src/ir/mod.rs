//! A module as plain data: dense ids into tables, with no tie to LLVM.

mod attributes;
mod control;
mod copies;
mod dominators;
mod parts;
mod symbol;
mod value;

use std::ops::{Index, Range};

use ascribe_arith::{Int, Number};
use ascribe_framework::{Key, ids};
pub use attributes::*;
pub use control::*;
pub use copies::Copier;
pub(crate) use dominators::find_dominators;
use hashbrown::{HashMap, HashSet};
pub use parts::{Leaf, Part};
pub use symbol::*;
pub use value::*;

ids! {
    /// A constant, an argument, an instruction (with or without a result), or a value that exists only in the facts.
    pub Val = "v";
    /// A function, defined or declared.
    pub Func = "f";
    /// A basic block.
    pub Block = "b";
    /// All the ways from one block to another, taken as one.
    pub Edge = "e";
    /// A call, an invoke or a `callbr`.
    pub Call = "c";
    /// A function or a global variable, as something that has an address.
    pub Symbol = "s";
    /// A stretch of code that is reached as a whole or not at all: a function's entry, an edge, a join, what follows a
    /// call, an arm of a `select`.
    pub Point = "p";
}

const NO_FUNCTION: Func = Func(u32::MAX);
const _: () = assert!(size_of::<Value>() == 64);

impl Val {
    /// Stands for whatever receives a value outside the module. It has no row, and all its cells are top.
    pub fn outside() -> Self {
        Self(u32::MAX)
    }
}

impl Point {
    /// The guard of what holds wherever the program is.
    pub fn always() -> Self {
        Self(0)
    }
}

/// What function attributes attach to. As a key, a [`Func`] and a [`Call`] both convert into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Site {
    /// Every call of this function.
    Function(Func),
    /// One call.
    Call(Call),
}

impl Key for Site {
    fn index(self) -> u32 {
        match self {
            Self::Function(function) => 2 * function.0,
            Self::Call(call) => 2 * call.0 + 1,
        }
    }

    fn from_index(index: u32) -> Self {
        if index.is_multiple_of(2) { Self::Function(Func(index / 2)) } else { Self::Call(Call(index / 2)) }
    }
}

impl From<Func> for Site {
    fn from(function: Func) -> Self {
        Self::Function(function)
    }
}

impl From<Call> for Site {
    fn from(call: Call) -> Self {
        Self::Call(call)
    }
}

/// A place in the IR that facts are about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Position {
    /// A function as a whole.
    Function(Func),
    /// What a function returns.
    Returned(Func),
    /// A function's parameter, counted from zero.
    Argument(Func, u32),
    /// A call as a whole.
    CallSite(Call),
    /// What a call returns.
    CallSiteReturned(Call),
    /// What a call passes.
    CallSiteArgument(Call, u32),
    /// Any other value.
    Floating(Val),
    /// The start of a block.
    Block(Block),
}

impl From<Site> for Position {
    fn from(site: Site) -> Self {
        match site {
            Site::Function(function) => Self::Function(function),
            Site::Call(call) => Self::CallSite(call),
        }
    }
}

/// Consecutive ids, or consecutive entries of a pool.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn ids<K: Key>(self) -> impl Ids<K> {
        (self.start..self.end).map(K::from_index)
    }
}

/// Ids in order.
pub trait Ids<K>: DoubleEndedIterator<Item = K> + ExactSizeIterator + Clone {}

impl<K, I: DoubleEndedIterator<Item = K> + ExactSizeIterator + Clone> Ids<K> for I {}

/// A lowered module. Index it with an id: `ir[value].ty`, `ir[function].entry`.
#[derive(Clone, Default)]
pub struct Ir {
    pub(crate) values: Vec<Value>,
    pub(crate) functions: Vec<Function>,
    pub(crate) blocks: Vec<BasicBlock>,
    pub(crate) edges: Vec<ControlEdge>,
    pub(crate) calls: Vec<CallSite>,
    pub(crate) symbols: Vec<GlobalSymbol>,
    pub(crate) points: Vec<Place>,
    pub(crate) operands: Vec<Val>,
    /// Predecessors of blocks, and the edges of phis and merges.
    pub(crate) edge_lists: Vec<Edge>,
    /// The cases of each switch, sorted by value.
    pub(crate) cases: Vec<Vec<(Int, Edge)>>,
    pub(crate) constants: Vec<Constant>,
    pub(crate) conditions: Vec<(Condition, Place)>,
    /// Each distinct set once; the first is empty.
    pub(crate) attributes: Vec<ValueAttributes>,
    pub(crate) numbers: HashMap<Number, Val>,
    /// The leaves of each aggregate type that is split.
    pub(crate) layouts: HashMap<Type, Box<[Leaf]>>,
    /// The parts of each value of such a type, and the one part that an `extractvalue` of a leaf gives.
    pub(crate) parts: HashMap<Val, Box<[Val]>>,
    /// The vectors and aggregates that have a pointer in them.
    pub(crate) pointer_types: HashSet<Type>,
    pub(crate) origins: copies::Origins,
    pub(crate) whole_program: bool,
    pub(crate) pointer_size: u32,
    pub(crate) big_endian: bool,
    pub(crate) stack_space: u32,
}

macro_rules! indexed {
    ($($id:ty => $table:ident: $item:ty),*) => {$(
        impl Index<$id> for Ir {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$table[id.0 as usize]
            }
        }
    )*};
}
indexed!(Val => values: Value, Func => functions: Function, Block => blocks: BasicBlock, Edge => edges: ControlEdge);
indexed!(Call => calls: CallSite, Symbol => symbols: GlobalSymbol);

impl Ir {
    /// Every value.
    pub fn values(&self) -> impl Ids<Val> + use<> {
        Span::new(0, self.values.len()).ids()
    }

    /// Every function, in the module's order.
    pub fn functions(&self) -> impl Ids<Func> + use<> {
        Span::new(0, self.functions.len()).ids()
    }

    /// Every call in a block that the entry can reach.
    pub fn calls(&self) -> impl Ids<Call> + use<> {
        Span::new(0, self.calls.len()).ids()
    }

    /// Every function and global variable.
    pub fn symbols(&self) -> impl Ids<Symbol> + use<> {
        Span::new(0, self.symbols.len()).ids()
    }

    /// The function with this name, without the `@`.
    pub fn function_named(&self, name: &str) -> Option<Func> {
        self.functions().find(|&function| self.name(function) == name)
    }

    /// A function's name. Bytes that are not UTF-8 are replaced.
    pub fn name(&self, function: Func) -> &str {
        &self[self[function].symbol].name
    }

    /// The function that a value belongs to; `None` for a constant.
    #[inline]
    pub fn function_of(&self, value: Val) -> Option<Func> {
        Some(self[value].function).filter(|&function| function != NO_FUNCTION)
    }

    /// An instruction's operands in LLVM's order, without blocks; a call's callee is last. Where a condition refines an
    /// operand, this is the copy that [`original`](Self::original) leads back from.
    #[inline]
    pub fn operands(&self, value: Val) -> &[Val] {
        &self.operands[self[value].operands.range()]
    }

    /// Whether a value is an `extractvalue` from a `with.overflow` intrinsic. Its operands are then the intrinsic's
    /// two, and the intrinsic itself.
    pub fn is_overflow_field(&self, value: Val) -> bool {
        matches!(self[value].kind, Kind::Compute(operation) if self.operands(value).len() > operation.op.arity())
    }

    /// The inputs of a phi or a merge, each with its edge.
    pub fn incoming(&self, value: Val) -> impl Iterator<Item = (Val, Edge)> + Clone + '_ {
        let edges = match self[value].kind {
            Kind::Phi(Pooled(first)) | Kind::Merge(Pooled(first)) => &self.edge_lists[first as usize..],
            _ => &[],
        };
        self.operands(value).iter().copied().zip(edges.iter().copied())
    }

    /// The value in the IR that a copy, a merge or a call-site argument stands for; otherwise the value itself.
    #[inline]
    pub fn original(&self, value: Val) -> Val {
        self[value].original
    }

    /// What a constant is.
    #[inline]
    pub fn constant(&self, value: Val) -> Option<&Constant> {
        if let Kind::Constant(Pooled(index)) = self[value].kind { Some(&self.constants[index as usize]) } else { None }
    }

    /// The value of an integer constant.
    #[inline]
    pub fn integer(&self, value: Val) -> Option<&Int> {
        if let Constant::Number(number) = self.constant(value)? { number.as_int() } else { None }
    }

    /// What holds of a copy, and where it starts to.
    pub fn condition(&self, copy: Val) -> Option<(Condition, Place)> {
        if let Kind::Copy(Pooled(index)) = self[copy].kind { Some(self.conditions[index as usize]) } else { None }
    }

    /// What attributes and metadata state about a value. For a call or its arguments, this includes what a directly
    /// called function declares.
    #[inline]
    pub fn declared(&self, value: Val) -> &ValueAttributes {
        &self.attributes[self[value].attributes as usize]
    }

    /// What is stated about a call's argument, on the call or on a directly called function.
    #[inline]
    pub fn declared_argument(&self, call: Call, position: u32) -> &ValueAttributes {
        &self.attributes[self[call].arguments[position as usize] as usize]
    }

    /// What is stated about a position that takes value attributes.
    pub fn declared_at(&self, position: Position) -> Option<&ValueAttributes> {
        match position {
            Position::CallSiteArgument(call, index) => Some(self.declared_argument(call, index)),
            _ => self.value_at(position).map(|value| self.declared(value)),
        }
    }

    /// What is stated about a function or a call.
    #[inline]
    pub fn effects(&self, site: impl Into<Site>) -> &FunctionAttributes {
        match site.into() {
            Site::Function(function) => &self[function].declared,
            Site::Call(call) => &self[call].declared,
        }
    }

    /// What a call passes.
    #[inline]
    pub fn arguments(&self, call: Call) -> &[Val] {
        &self.operands(self[call].value)[..self[call].arguments.len()]
    }

    /// The pointer that a call goes through.
    pub fn called(&self, call: Call) -> Val {
        *self.operands(self[call].value).last().expect("a call has a callee")
    }

    /// The value whose cells describe a position; `None` for a block, and for a function or a call as a whole.
    pub fn value_at(&self, position: Position) -> Option<Val> {
        match position {
            Position::Function(_) | Position::CallSite(_) | Position::Block(_) => None,
            Position::Returned(function) => Some(self[function].returned),
            Position::Argument(function, index) => self[function].parameters().nth(index as usize),
            Position::CallSiteReturned(call) => Some(self[call].value),
            Position::CallSiteArgument(call, index) => self.arguments(call).get(index as usize).copied(),
            Position::Floating(value) => Some(value),
        }
    }

    /// The position of a value.
    pub fn position(&self, value: Val) -> Position {
        match (self[value].kind, self.function_of(value)) {
            (Kind::Argument(index), Some(function)) => Position::Argument(function, index),
            (Kind::Returned, Some(function)) => Position::Returned(function),
            (Kind::Call(call), _) => Position::CallSiteReturned(call),
            (Kind::Passed(call, index), _) => Position::CallSiteArgument(call, index),
            _ => Position::Floating(value),
        }
    }

    /// Whether an access through this pointer is undefined when it is null, where the pointer is in use.
    #[inline]
    pub fn null_is_invalid(&self, pointer: Val, function: Func) -> bool {
        self[pointer].ty == Type::Pointer(0) && !self[function].declared.flags.contains(FunctionFlags::NULL_IS_VALID)
    }

    /// Whether a type is a pointer, or a vector or an aggregate with one in it.
    #[inline]
    pub fn holds_pointers(&self, ty: Type) -> bool {
        ty.is_pointer() || matches!(ty, Type::Other(_)) && self.pointer_types.contains(&ty)
    }

    /// Which cast or aggregate operation a [`Kind::Pure`] instruction is, if it is one.
    #[inline]
    pub fn conversion(&self, instruction: Val) -> Option<Conversion> {
        self[instruction].conversion
    }

    /// `main`, if the module is a [whole program](crate::Module::internalize) that never names it. It runs once.
    pub fn only_main(&self) -> Option<Func> {
        self.function_named("main").filter(|_| self.whole_program)
    }

    /// How many bytes a function's or a variable's address takes at most.
    pub fn pointer_size(&self) -> u32 {
        self.pointer_size
    }

    /// The type of a pointer into the stack.
    pub fn stack_pointer(&self) -> Type {
        Type::Pointer(self.stack_space)
    }

    /// The pointer that offsets and copies lead back to, and the distance from it if that is constant.
    #[inline]
    pub fn base(&self, pointer: Val) -> Base {
        let mut base = Base { pointer: self.original(pointer), offset: Some(0), in_bounds: true };
        // The bound keeps long chains linear. Where it is hit, the base is itself an offset.
        for _ in 0..Base::DEPTH {
            let Kind::Offset(step) = self[base.pointer].kind else { break };
            base = Base {
                pointer: self.original(self.operands(base.pointer)[0]),
                offset: base.offset.zip(step.fixed()).and_then(|(sum, more)| sum.checked_add(more)),
                in_bounds: base.in_bounds && step.in_bounds,
            };
        }
        base
    }

    pub(crate) fn add_value(&mut self, kind: Kind, ty: Type, place: Option<(Func, Block)>) -> Val {
        let original = Val(self.values.len() as u32);
        let (function, block) = place.unwrap_or((NO_FUNCTION, Block(0)));
        let at = Point::always();
        let (operands, forbidden, conversion) = Default::default();
        self.values.push(Value {
            kind,
            ty,
            at,
            block,
            function,
            original,
            operands,
            attributes: 0,
            forbidden,
            conversion,
        });
        original
    }

    pub(crate) fn add_constant(&mut self, constant: Constant, ty: Type) -> Val {
        self.constants.push(constant);
        self.add_value(Kind::Constant(Pooled(self.constants.len() as u32 - 1)), ty, None)
    }

    /// A constant of any kind. Equal numbers share a value, and an address names its own.
    pub(crate) fn add_stated(&mut self, constant: Constant, ty: Type) -> Val {
        match constant {
            Constant::Number(number) => self.number(number),
            Constant::Address(symbol, offset, _) => self.add_address(symbol, offset, ty),
            other => self.add_constant(other, ty),
        }
    }

    pub(crate) fn add_address(&mut self, symbol: Symbol, offset: u64, ty: Type) -> Val {
        self.add_constant(Constant::Address(symbol, offset, Val(self.values.len() as u32)), ty)
    }

    pub(crate) fn number(&mut self, number: Number) -> Val {
        if let Some(&value) = self.numbers.get(&number) {
            return value;
        }
        let value = self.add_constant(Constant::Number(number.clone()), Type::of(&number));
        self.numbers.insert(number, value);
        value
    }

    pub(crate) fn value_mut(&mut self, value: Val) -> &mut Value {
        &mut self.values[value.0 as usize]
    }

    pub(crate) fn set_operands(&mut self, value: Val, operands: impl IntoIterator<Item = Val>) {
        let start = self.operands.len();
        self.operands.extend(operands);
        self.value_mut(value).operands = Span::new(start, self.operands.len());
    }

    pub(crate) fn add_point(&mut self, place: Place) -> Point {
        self.points.push(place);
        Point(self.points.len() as u32 - 1)
    }
}
