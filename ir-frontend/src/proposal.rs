//! Edits that are about to be applied, for a host to report or refuse.

use std::ffi::c_void;
use std::fmt;
use std::ptr::NonNull;

use bitflags::Flags;

use crate::lower::Handles;
use crate::{Attribute, Bodies, Call, Edit, Error, Func, Ir, Kind, Module, Position, Replacement, Val};

/// Edits that are made together or not at all. It displays as one line that says what they do.
pub struct Proposal<'a> {
    ir: &'a Ir,
    handles: &'a Handles,
    edits: &'a [Edit],
    /// The edit that the others serve.
    main: &'a Edit,
}

impl Module<'_> {
    /// Describes an edit whose ids come from `ir`, the latest lowering.
    #[doc(hidden)]
    pub fn propose<'a>(&'a self, ir: &'a Ir, edit: &'a Edit) -> Result<Proposal<'a>, Error> {
        Ok(Proposal { ir, handles: self.handles(ir)?, edits: std::slice::from_ref(edit), main: edit })
    }
}

impl Bodies<'_> {
    /// Describes edits to one of the functions that were lowered last, if there are any.
    pub fn propose<'a>(&'a self, edits: &'a [Edit]) -> Option<Proposal<'a>> {
        let main = edits.iter().find(|edit| !matches!(edit, Edit::Hoist(..)))?;
        Some(Proposal { ir: self.lowering.ir(), handles: self.lowering.handles(), edits, main })
    }
}

impl Proposal<'_> {
    /// The edits: at least one.
    pub fn edits(&self) -> &[Edit] {
        self.edits
    }

    /// The lowering that their ids refer to.
    pub fn ir(&self) -> &Ir {
        self.ir
    }

    /// The `LLVMValueRef` of the instruction, argument, function or variable that changes. The edits may erase it.
    pub fn subject(&self) -> Option<NonNull<c_void>> {
        let ir = self.ir;
        let address = |function: Func| ir[ir[function].symbol].address;
        let value = match *self.main {
            Edit::Add(position, _) | Edit::RemoveFromSignature(position) => match position {
                Position::Function(function) | Position::Returned(function) | Position::Argument(function, _) => {
                    address(function)
                }
                Position::CallSite(call) | Position::CallSiteReturned(call) | Position::CallSiteArgument(call, _) => {
                    ir[call].value
                }
                Position::Floating(value) => value,
                Position::Block(block) => ir[block].terminator(),
            },
            Edit::AddFlags(value, _)
            | Edit::Align(value, _)
            | Edit::Replace(value, _)
            | Edit::ReplaceOperand(value, ..)
            | Edit::EraseIfUnused(value)
            | Edit::Unreachable(value)
            | Edit::Hoist(value, _)
            | Edit::FoldIntoPhi(value, _)
            | Edit::Privatize(value, _) => value,
            Edit::MarkConstant(symbol) => ir[symbol].address,
            Edit::RemoveEdge(edge) => ir[ir[edge].from].terminator(),
            Edit::RemoveUnreachableBlocks(function) | Edit::RemoveFunction(function) | Edit::Thread(function, _) => {
                address(function)
            }
            Edit::MoveToStack(call, _) => ir[call].value,
        };
        self.handles.get(value).map(|handle| handle.0)
    }

    fn function(&self, function: Func) -> String {
        format!("@{}", self.ir.name(function).escape_debug())
    }

    fn call(&self, call: Call) -> String {
        let direct = |callee| format!("a call of {}", self.function(callee));
        self.ir[call].callee.map_or_else(|| "a call through a pointer".to_owned(), direct)
    }

    fn value(&self, value: Val) -> String {
        match (self.ir[value].kind, self.ir.function_of(value)) {
            (Kind::Argument(index), Some(function)) => self.position(Position::Argument(function, index)),
            (Kind::Call(call), _) => self.call(call),
            (Kind::Load(..), _) => "a load".to_owned(),
            (Kind::Store(..), _) => "a store".to_owned(),
            (Kind::Phi(_), _) => "a phi".to_owned(),
            (Kind::Select(_), _) => "a select".to_owned(),
            (Kind::Constant(_), _) => "a constant".to_owned(),
            _ => "an instruction".to_owned(),
        }
    }

    fn position(&self, position: Position) -> String {
        match position {
            Position::Function(function) => self.function(function),
            Position::Returned(function) => format!("the result of {}", self.function(function)),
            Position::Argument(function, index) => format!("parameter {} of {}", index + 1, self.function(function)),
            Position::CallSite(call) => self.call(call),
            Position::CallSiteReturned(call) => format!("the result of {}", self.call(call)),
            Position::CallSiteArgument(call, index) => format!("argument {} of {}", index + 1, self.call(call)),
            Position::Floating(value) => self.value(value),
            Position::Block(_) => "a block".to_owned(),
        }
    }

    fn replacement(&self, replacement: &Replacement) -> String {
        match replacement {
            Replacement::Value(value) => self.value(*value),
            Replacement::Number(number) => number.to_string(),
            Replacement::Null => "null".to_owned(),
            Replacement::Poison => "poison".to_owned(),
        }
    }
}

impl fmt::Display for Proposal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.main {
            Edit::Add(at, attribute) => write!(f, "adds {} to {}", spelled(attribute), self.position(*at)),
            Edit::AddFlags(value, flags) => write!(f, "adds {} to {}", flag_names(flags), self.value(*value)),
            Edit::Align(value, align) => write!(f, "aligns {} to {} bytes", self.value(*value), 1_u64 << align),
            Edit::MarkConstant(symbol) => write!(f, "marks @{} constant", self.ir[*symbol].name.escape_debug()),
            Edit::Replace(value, by) => write!(f, "replaces {} by {}", self.value(*value), self.replacement(by)),
            Edit::ReplaceOperand(value, index, by) => {
                write!(f, "replaces operand {} of {} by {}", index + 1, self.value(*value), self.replacement(by))
            }
            Edit::EraseIfUnused(value) => write!(f, "erases {} if no use of it is left", self.value(*value)),
            Edit::Unreachable(value) => write!(f, "cuts a block short at {}", self.value(*value)),
            Edit::RemoveEdge(_) => f.write_str("removes an edge that is never taken"),
            Edit::RemoveUnreachableBlocks(function) => {
                write!(f, "removes the unreachable blocks of {}", self.function(*function))
            }
            Edit::RemoveFunction(function) => write!(f, "removes {}, which never runs", self.function(*function)),
            Edit::Hoist(value, _) => write!(f, "hoists {}", self.value(*value)),
            Edit::FoldIntoPhi(..) => {
                let folds = self.edits.iter().filter(|edit| matches!(edit, Edit::FoldIntoPhi(..)));
                write!(f, "folds operations into phis ({} in this function)", folds.count())
            }
            Edit::Thread(function, plan) => {
                write!(f, "threads jumps in {} ({})", self.function(*function), plan.detours.len() + plan.settled.len())
            }
            Edit::RemoveFromSignature(at) => write!(f, "removes {} if no use of it is left", self.position(*at)),
            Edit::Privatize(pointer, _) => write!(f, "has the callers load the fields of {}", self.value(*pointer)),
            Edit::MoveToStack(call, slot) => {
                write!(f, "moves the {} bytes from {} to the stack", slot.size, self.call(*call))
            }
        }
    }
}

impl fmt::Debug for Proposal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.edits).finish()
    }
}

fn flag_names(flags: &impl Flags) -> String {
    flags.iter_names().map(|(name, _)| name.to_lowercase()).collect::<Vec<_>>().join(" ")
}

fn spelled(attribute: &Attribute) -> String {
    match attribute {
        Attribute::Function(flags) => flag_names(flags),
        Attribute::Value(flags) => flag_names(flags),
        Attribute::Memory(memory) => format!("{memory:?}"),
        Attribute::Align(align) => format!("align {}", 1_u64 << align),
        Attribute::Dereferenceable(bytes) => format!("dereferenceable({bytes})"),
        Attribute::DereferenceableOrNull(bytes) => format!("dereferenceable_or_null({bytes})"),
        Attribute::Access(ways) => ["readnone", "readonly", "writeonly", "nothing"][usize::from(ways.bits())].into(),
        Attribute::Captures(captures) => format!("{captures:?}"),
        Attribute::FloatClasses(classes) => format!("nofpclass({:?})", classes.complement()),
        Attribute::Range(start, end) => format!("range(i{} {start}, {end})", start.width()),
    }
}
