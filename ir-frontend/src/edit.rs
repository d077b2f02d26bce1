//! Changes to a module, as data.

use ascribe_arith::{Flags, FloatClasses, Int, Number, Predicate};

use crate::{
    Block, Call, Captures, Edge, Func, FunctionAttributes, FunctionFlags, Ir, Memory, Position, ReadWrite, Symbol,
    Threading, Type, Val, ValueAttributes, ValueFlags,
};

/// One change. [`Module::apply`](crate::Module::apply) takes a list of them, in any order unless one says otherwise.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Edit {
    /// Adds an attribute, or strengthens the one that is there. Never weakens.
    Add(Position, Attribute),
    /// Adds `nuw`, `nsw` or `nneg` to an instruction.
    AddFlags(Val, Flags),
    /// Raises the alignment of a load or a store to the one with this logarithm.
    Align(Val, u8),
    /// Marks a variable `constant`.
    MarkConstant(Symbol),
    /// Replaces every use of an argument or an instruction, and erases the instruction if it has no effect.
    Replace(Val, Replacement),
    /// Replaces one of an instruction's [operands](Ir::operands).
    ReplaceOperand(Val, u32, Replacement),
    /// Erases an instruction, unless one that stays uses it.
    EraseIfUnused(Val),
    /// Replaces an instruction and the rest of its block by `unreachable`.
    Unreachable(Val),
    /// Removes an edge that is never taken from a branch, a switch or an invoke.
    RemoveEdge(Edge),
    /// Removes the blocks that no path reaches. Any change to a function's control flow does this too.
    RemoveUnreachableBlocks(Func),
    /// Removes a function that never runs. If its address is still used, its body becomes a trap.
    RemoveFunction(Func),
    /// Moves an instruction without effects to the end of a block that dominates it. Moves happen in the order given.
    Hoist(Val, Block),
    /// Replaces an instruction without effects, in a block that has a phi, by a phi of its results on the
    /// [edges into the block](Ir::predecessors). Each operand is a phi of the block, after the moves listed earlier, or
    /// is defined above the block.
    FoldIntoPhi(Val, Vec<(Edge, Incoming)>),
    /// Threads jumps and restores SSA form. A list with one of these has only these, and one for a function.
    Thread(Func, Threading),
    /// Removes a parameter or the result of a [function that may change](crate::Function::free_signature), unless
    /// something that stays uses it. The function moves to the end of the module.
    RemoveFromSignature(Position),
    /// Has the callers load the fields of a pointer parameter. They pass those in its place, unless something else that
    /// stays uses the pointer. The function moves to the end of the module.
    Privatize(Val, Fields),
    /// Gives a block from an allocator a slot in the caller's frame, and erases the calls that make and free it.
    MoveToStack(Call, StackSlot),
}

/// What a function reads through a pointer parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Fields {
    /// Each can be loaded on entry.
    pub fields: Vec<Field>,
    /// For a `byval` parameter that is written, the logarithm of the alignment of the `alloca` that takes its place and
    /// starts with the fields. Without one, each load gives what it would on entry.
    pub copy_align: Option<u8>,
}

/// A scalar at a constant distance from a pointer.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// In bytes.
    pub offset: u32,
    /// The logarithm of the alignment that it has for every caller.
    pub align: u8,
    /// The loads of it: at least one, and all of one type.
    pub loads: Vec<Val>,
}

/// The place of an allocation on the stack.
#[derive(Clone, Debug, PartialEq)]
pub struct StackSlot {
    /// In bytes.
    pub size: u32,
    /// The alignment's logarithm.
    pub align: u8,
    /// Whether each allocation fills it with zeros.
    pub zeroed: bool,
    /// The calls that free the block.
    pub frees: Vec<Call>,
}

/// The result of an instruction on one edge into its block.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Incoming {
    /// This constant.
    Constant(Replacement),
    /// What the operand at this position is on the edge.
    Operand(u32),
    /// That of a copy of the instruction, before the branch or the switch that the edge leaves.
    Computed,
}

/// What takes a value's place.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Replacement {
    /// A constant, or an argument or instruction that dominates the uses.
    Value(Val),
    /// A number.
    Number(Number),
    /// The null pointer.
    Null,
    /// `poison`.
    Poison,
}

/// An attribute to write.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Attribute {
    /// Function attributes without a value.
    Function(FunctionFlags),
    /// `memory`.
    Memory(Memory),
    /// Any of `nonnull`, `noundef`, `noalias`, `nofree` and `returned`.
    Value(ValueFlags),
    /// `align`, by its logarithm.
    Align(u8),
    /// `dereferenceable`.
    Dereferenceable(u64),
    /// `dereferenceable_or_null`.
    DereferenceableOrNull(u64),
    /// `readnone`, `readonly` or `writeonly`, by the accesses that remain.
    Access(ReadWrite),
    /// `captures`.
    Captures(Captures),
    /// `nofpclass`, by the classes that remain.
    FloatClasses(FloatClasses),
    /// `range`: from the first up to but not including the second, wrapping.
    Range(Int, Int),
}

impl Attribute {
    /// Whether it says more than the IR already states at a position where it fits.
    pub fn improves(&self, ir: &Ir, position: Position) -> bool {
        match position {
            Position::Function(function) => self.improves_function(ir.effects(function)),
            Position::CallSite(call) => self.improves_function(ir.effects(call)),
            _ => ir.declared_at(position).is_some_and(|declared| self.improves_value(declared)),
        }
    }

    /// Whether LLVM allows it at a position.
    pub fn fits(&self, ir: &Ir, position: Position) -> bool {
        let (is_parameter, value) = match position {
            Position::Function(_) | Position::CallSite(_) => {
                return matches!(self, Self::Function(_) | Self::Memory(_));
            }
            Position::Floating(_) | Position::Block(_) => return false,
            Position::Argument(..) | Position::CallSiteArgument(..) => (true, ir.value_at(position)),
            Position::Returned(_) | Position::CallSiteReturned(_) => (false, ir.value_at(position)),
        };
        let Some(ty) = value.map(|value| ir[value].ty) else { return false };
        match self {
            Self::Function(_) | Self::Memory(_) => false,
            Self::Value(flags) => flags.iter().all(|flag| match flag {
                ValueFlags::NOUNDEF => ty.is_data(),
                ValueFlags::RETURNED => ty.is_data() && is_parameter,
                ValueFlags::NOFREE => ty.is_pointer() && is_parameter,
                _ => ty.is_pointer() && (flag == ValueFlags::NONNULL || flag == ValueFlags::NOALIAS),
            }),
            Self::Align(align) => ty.is_pointer() && *align <= 32,
            Self::Dereferenceable(_) | Self::DereferenceableOrNull(_) => ty.is_pointer(),
            Self::Access(_) | Self::Captures(_) => ty.is_pointer() && is_parameter,
            Self::FloatClasses(_) => ty.is_float(),
            Self::Range(start, end) => ty == Type::Int(start.width()) && start.width() == end.width() && start != end,
        }
    }

    fn improves_function(&self, declared: &FunctionAttributes) -> bool {
        match *self {
            Self::Function(flags) => !declared.has(flags),
            Self::Memory(memory) => !memory.contains(declared.memory),
            _ => false,
        }
    }

    pub(crate) fn improves_value(&self, declared: &ValueAttributes) -> bool {
        match *self {
            Self::Function(_) | Self::Memory(_) => false,
            Self::Value(flags) => !declared.has(flags),
            // On these, `align` is part of the calling convention.
            Self::Align(align) => {
                align > declared.align
                    && !declared.flags.intersects(ValueFlags::ABI_MEMORY | ValueFlags::POINTS_TO_TYPE)
            }
            Self::Dereferenceable(bytes) => bytes > declared.dereferenceable,
            Self::DereferenceableOrNull(bytes) => {
                bytes > declared.dereferenceable.max(declared.dereferenceable_or_null)
            }
            Self::Access(ways) => {
                let needs_write = declared.flags.intersects(ValueFlags::WRITABLE | ValueFlags::IN_ARGUMENT_MEMORY);
                !ways.contains(declared.access) && (ways.contains(ReadWrite::WRITE) || !needs_write)
            }
            Self::Captures(captures) => !captures.contains(declared.captures),
            Self::FloatClasses(classes) => !classes.contains(declared.float_classes),
            Self::Range(ref start, ref end) => {
                let within = |(outer_start, outer_end): &(Int, Int)| {
                    let [start, end, size] = [start, end, outer_end].map(|bound| bound.wrapping_sub(outer_start));
                    start.compare(Predicate::Ult, &end)
                        && end.compare(Predicate::Ule, &size)
                        && (!start.is_zero() || end != size)
                };
                declared.ranges.is_empty() || declared.ranges.iter().any(within)
            }
        }
    }
}
