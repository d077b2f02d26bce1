//! Replacing and erasing values.

use ascribe_arith::{Int, Number};
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::Editor;
use crate::{Change, Edit, Kind, Replacement, Val, llvm};

pub(super) type Slots = SmallVec<[u32; 2]>;

/// Where LLVM keeps a phi's operands. Lowering leaves out blocks that are not reachable, and the entries for one block
/// must stay equal.
struct Entries {
    sources: Vec<llvm::BasicBlock>,
    slots: HashMap<llvm::BasicBlock, Slots>,
}

impl Entries {
    fn for_operand(&self, position: u32) -> &[u32] {
        self.sources.get(position as usize).and_then(|from| self.slots.get(from)).map_or(&[], Slots::as_slice)
    }
}

/// The end of a chain of replacements, which is halved on the way.
fn last_of(moved: &mut HashMap<llvm::Value, llvm::Value>, mut value: llvm::Value) -> llvm::Value {
    while let Some(&next) = moved.get(&value) {
        let further = moved.get(&next).copied().unwrap_or(next);
        moved.insert(value, further);
        value = further;
    }
    value
}

impl Editor<'_> {
    pub(super) fn replace_values(&mut self, edits: &[Edit]) {
        let mut entries = HashMap::new();
        for edit in edits {
            match *edit {
                Edit::ReplaceOperand(phi, position, ref new) if matches!(self.ir[phi].kind, Kind::Phi(_)) => {
                    let (handle, entries) =
                        (self.handle(phi), entries.entry(phi).or_insert_with(|| self.entries_of(phi)));
                    let new = self.materialize(new, llvm::type_of(handle));
                    entries.for_operand(position).iter().for_each(|&slot| llvm::set_operand(handle, slot, new));
                }
                Edit::ReplaceOperand(user, position, ref new) => self.replace_operand(user, position, new),
                _ => {}
            }
        }
        // A replacement may itself be replaced. Uses go straight to the last, so that each moves once.
        let (mut moved, mut replaced) = (HashMap::new(), Vec::new());
        for edit in edits {
            match *edit {
                Edit::Replace(value, ref new) => {
                    let old = self.handle(value);
                    let new = last_of(&mut moved, self.materialize(new, llvm::type_of(old)));
                    if new != old && moved.try_insert(old, new).is_ok() {
                        replaced.push(old);
                    }
                    if self.ir.is_erasable(value) {
                        self.doom(old);
                    }
                }
                Edit::EraseIfUnused(value) if self.ir.may_change_instruction(value, Change::ERASE) => {
                    self.doom(self.handle(value));
                }
                _ => {}
            }
        }
        replaced.into_iter().for_each(|old| llvm::replace_uses(old, last_of(&mut moved, old)));
    }

    fn entries_of(&self, phi: Val) -> Entries {
        let sources = self.ir.incoming(phi).map(|(_, edge)| self.handles.block(self.ir[edge].from)).collect();
        let mut slots = HashMap::<_, Slots>::new();
        (0..)
            .zip(llvm::entries(self.handle(phi)))
            .for_each(|(slot, (_, from))| slots.entry(from).or_default().push(slot));
        Entries { sources, slots }
    }

    fn replace_operand(&self, user: Val, position: u32, new: &Replacement) {
        let (ir, handle) = (self.ir, self.handle(user));
        let old = self.handles.get(ir.original(ir.operands(user)[position as usize]));
        let slot = match ir[user].kind {
            Kind::Call(_) if position as usize + 1 == ir.operands(user).len() => llvm::operand_count(handle) as u32 - 1,
            _ if ir.is_overflow_field(user) => return,
            _ => position,
        };
        if let Some(old) = old.filter(|&old| llvm::operand(handle, slot) == Some(old)) {
            llvm::set_operand(handle, slot, self.materialize(new, llvm::type_of(old)));
        }
    }

    pub(super) fn int(&self, int: Int) -> llvm::Value {
        let ty = llvm::int_type(self.context, int.width().into());
        self.materialize(&Replacement::Number(Number::Int(int)), ty)
    }

    pub(super) fn materialize(&self, new: &Replacement, ty: llvm::Type) -> llvm::Value {
        match new {
            Replacement::Value(value) => self.handle(*value),
            Replacement::Number(Number::Int(int)) => {
                llvm::const_int(ty, int.words().len() as u32, int.words().as_ptr())
            }
            Replacement::Number(Number::Float(float)) => llvm::const_float(ty, &float.bits()),
            Replacement::Null => llvm::const_null(ty),
            Replacement::Poison => llvm::poison(ty),
        }
    }

    /// Marks an instruction to be erased if it ends up unused. Returns whether it was not marked yet.
    pub(super) fn doom(&mut self, instruction: llvm::Value) -> bool {
        let is_new = self.doomed.insert(instruction);
        self.to_erase.extend(is_new.then_some(instruction));
        is_new
    }

    /// Erases an instruction now. Whatever still uses it must be on its way out too.
    pub(super) fn erase(&mut self, instruction: llvm::Value) {
        if llvm::first_use(instruction).is_some() {
            llvm::replace_uses(instruction, llvm::poison(llvm::type_of(instruction)));
        }
        self.doomed.remove(&instruction);
        llvm::erase(instruction);
    }

    /// Gives an instruction's uses, name and fate to another, and erases it.
    pub(super) fn supersede(&mut self, old: llvm::Value, new: llvm::Value) {
        let name = llvm::name(old);
        llvm::replace_uses(old, new);
        if self.doomed.contains(&old) {
            self.doom(new);
        }
        self.erase(old);
        llvm::set_name(new, &name);
    }

    pub(super) fn erase_unused(&mut self) {
        let mut candidates = std::mem::take(&mut self.to_erase);
        candidates.retain(|candidate| self.doomed.contains(candidate));
        let mut kept: Vec<_> = candidates
            .iter()
            .copied()
            .filter(|&candidate| llvm::users(candidate).any(|user| !self.doomed.contains(&user)))
            .collect();
        while let Some(instruction) = kept.pop() {
            if self.doomed.remove(&instruction) {
                kept.extend(llvm::operands(instruction));
            }
        }
        for instruction in candidates.into_iter().rev() {
            if self.doomed.contains(&instruction) {
                self.erase(instruction);
            }
        }
    }
}
