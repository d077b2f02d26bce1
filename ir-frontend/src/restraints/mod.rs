//! What the IR forbids to a deduction or an edit. Every such decision is in [`tables`] or [`runtime`], and what they do
//! not list forbids the change. Rules and edits ask the three queries here, and know no attribute by name.

pub(crate) mod runtime;
pub(crate) mod tables;

use ascribe_framework::{Key, flags_lattice};

use crate::{Func, Ir, Kind, Symbol, Val};

bitflags::bitflags! {
    /// Kinds of change to a function or an instruction, which an attribute, a convention or an intrinsic may forbid.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Change: u16 {
        /// Of a function: any edit of its body.
        const BODY = 1;
        /// Of a function: using in its callers what its body shows.
        const RELIANCE = 1 << 1;
        /// Of a function: using in its body what its callers show, including that there are none.
        const NARROWING = 1 << 2;
        /// Of a function: another type.
        const SIGNATURE = 1 << 3;
        /// Of a function: adding, moving or dropping an access to memory, also one that is undefined.
        const ACCESSES = 1 << 4;
        /// Of a function: a new slot in its frame.
        const FRAME = 1 << 5;
        /// Of a function: giving it one address where each round of a loop had its own.
        const SLOT_REUSE = 1 << 6;
        /// Of an instruction: giving its uses any other value.
        const REPLACE = 1 << 7;
        /// Of an instruction: giving its uses an equal value that is no constant.
        const BYPASS = 1 << 8;
        /// Of an instruction: running it elsewhere.
        const MOVE = 1 << 9;
        /// Of an instruction: a second copy.
        const COPY = 1 << 10;
        /// Of an instruction: erasing it for being unused.
        const ERASE = 1 << 11;
        /// Of an instruction: erasing it for never being reached, while its block stays.
        const DISCARD = 1 << 12;
        /// Of an instruction: putting `unreachable` in its place.
        const CUT = 1 << 13;
    }
}

flags_lattice!(Change);

impl Change {
    /// With what these restraints entail.
    pub(crate) fn closed(mut self) -> Self {
        let entailed = [
            (Self::BODY, Self::RELIANCE | Self::ACCESSES),
            (Self::RELIANCE, Self::NARROWING),
            (Self::NARROWING, Self::SIGNATURE),
            (Self::ACCESSES, Self::FRAME),
            (Self::REPLACE, Self::BYPASS | Self::MOVE),
        ];
        for (cause, effect) in entailed {
            self |= if self.contains(cause) { effect } else { Self::empty() };
        }
        self
    }
}

impl Ir {
    /// The changes that a function does not allow.
    #[inline]
    pub fn forbidden_in(&self, function: Func) -> Change {
        self[function].forbidden
    }

    /// Whether a function allows all these changes.
    #[inline]
    pub fn may_change_function(&self, function: Func, changes: Change) -> bool {
        !self[function].forbidden.intersects(changes)
    }

    /// Whether an instruction allows all these changes, in a function that may be edited.
    #[inline]
    pub fn may_change_instruction(&self, instruction: Val, changes: Change) -> bool {
        !self[instruction].forbidden.intersects(changes)
            && self.function_of(instruction).is_some_and(|function| self[function].editable)
    }

    /// Whether an instruction that is no call may go once nothing uses it.
    #[inline]
    pub fn is_erasable(&self, instruction: Val) -> bool {
        self[instruction].kind.is_removable() && !self[instruction].forbidden.contains(Change::ERASE)
    }

    /// Whether an instruction only computes a value, and may do so elsewhere or give way to a constant in a copy.
    pub fn is_movable(&self, instruction: Val) -> bool {
        let kind = self[instruction].kind;
        kind.is_removable()
            && self.may_change_instruction(instruction, Change::MOVE)
            && self[instruction].ty.is_data()
            && !matches!(kind, Kind::Phi(_) | Kind::Alloca { .. } | Kind::Load(..))
    }

    /// Whether a symbol may be used in a way that no instruction here shows: by another module, the code generator,
    /// assembly, metadata or a constant, or by a call that LLVM may yet move or make.
    #[inline]
    pub fn is_used_unseen(&self, symbol: Symbol) -> bool {
        self[symbol].exposed
            || self[symbol].function.is_some_and(|function| !self.may_change_function(function, Change::NARROWING))
    }

    /// As [`is_used_unseen`](Self::is_used_unseen), but the [initializers](Self::initial_parts) count as seen.
    pub fn is_open(&self, symbol: Symbol) -> bool {
        self[symbol].open
            || self[symbol].function.is_some_and(|function| !self.may_change_function(function, Change::NARROWING))
    }

    /// Where `unreachable` can end a block that is never run from this instruction on: here, or as soon after as it may.
    pub fn cut_point(&self, instruction: Val) -> Option<Val> {
        let rest = || (instruction.index()..=self[self[instruction].block].terminator().index()).map(Val::from_index);
        let last_kept = rest().rfind(|&value| self[value].forbidden.contains(Change::DISCARD));
        rest().find(|&value| Some(value) > last_kept && self.may_change_instruction(value, Change::CUT))
    }
}
