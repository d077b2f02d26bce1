//! Edits that only annotate.

use ascribe_arith::Flags;
use hashbrown::HashMap;

use super::Editor;
use crate::llvm::codes::attribute_index;
use crate::lower::{FUNCTION_FLAGS, VALUE_FLAGS};
use crate::{Attribute, Edit, Memory, Position, ReadWrite, ValueAttributes, ValueFlags, llvm};

/// LLVM's attributes by name and value. Looking a name up costs more than adding the attribute.
struct Made(llvm::Context, HashMap<(&'static str, u64), llvm::Attribute>);

impl Made {
    fn get(&mut self, name: &'static str, value: u64) -> llvm::Attribute {
        *self.1.entry((name, value)).or_insert_with(|| llvm::create_attribute(self.0, llvm::attribute_id(name), value))
    }
}

impl Editor<'_> {
    pub(super) fn write_attributes(&mut self, edits: &[Edit]) {
        let mut made = Made(self.context, HashMap::new());
        // What has been written so far, where a second edit could otherwise weaken it.
        let (mut values, mut memories) = (HashMap::<Position, ValueAttributes>::new(), HashMap::new());
        for edit in edits {
            match *edit {
                Edit::Add(position, Attribute::Function(flags)) => {
                    self.add_flags(&mut made, position, FUNCTION_FLAGS, |flag| flags.contains(flag))
                }
                Edit::Add(position, Attribute::Value(flags)) => {
                    self.add_flags(&mut made, position, VALUE_FLAGS, |flag| flags.contains(flag))
                }
                Edit::Add(position, Attribute::Memory(memory)) => {
                    let stated = memories.entry(position).or_insert_with(|| self.stated_memory(position));
                    *stated &= memory | self.memory_that_must_stay(position);
                    self.add(position, made.get("memory", stated.bits().into()));
                }
                Edit::Add(position, ref attribute) => {
                    let stated = values
                        .entry(position)
                        .or_insert_with(|| self.ir.declared_at(position).cloned().unwrap_or_default());
                    if attribute.improves_value(stated) {
                        self.strengthen(&mut made, position, stated, attribute);
                    }
                }
                Edit::AddFlags(value, flags) => {
                    let setters: [(_, fn(_, _)); 3] =
                        [(Flags::NUW, llvm::set_nuw), (Flags::NSW, llvm::set_nsw), (Flags::NNEG, llvm::set_nneg)];
                    setters
                        .iter()
                        .filter(|(flag, _)| flags.contains(*flag))
                        .for_each(|(_, set)| set(self.handle(value), 1));
                }
                Edit::Align(value, align) => {
                    let access = self.handle(value);
                    llvm::set_alignment(access, llvm::alignment(access).max(1 << align.min(31)));
                }
                Edit::MarkConstant(symbol) => llvm::set_constant_global(self.handle(self.ir[symbol].address), 1),
                _ => {}
            }
        }
    }

    fn locate(&self, position: Position) -> (llvm::Value, u32) {
        let on_call = |call: crate::Call| self.handle(self.ir[call].value);
        match position {
            Position::Function(function) => (self.handles.function(function), attribute_index::FUNCTION),
            Position::Returned(function) => (self.handles.function(function), attribute_index::RETURN),
            Position::Argument(function, index) => (self.handles.function(function), index + 1),
            Position::CallSite(call) => (on_call(call), attribute_index::FUNCTION),
            Position::CallSiteReturned(call) => (on_call(call), attribute_index::RETURN),
            Position::CallSiteArgument(call, index) => (on_call(call), index + 1),
            Position::Floating(_) | Position::Block(_) => {
                unreachable!("validated, but {position:?} takes no attributes")
            }
        }
    }

    fn add(&self, position: Position, attribute: llvm::Attribute) {
        let (holder, index) = self.locate(position);
        llvm::add_attribute_at(holder, index, attribute);
    }

    fn remove(&self, position: Position, name: &str) {
        let (holder, index) = self.locate(position);
        llvm::remove_attribute_at(holder, index, llvm::attribute_id(name));
    }

    fn add_flags<F: Copy>(
        &self,
        made: &mut Made,
        position: Position,
        names: &[(&'static str, F)],
        wanted: impl Fn(F) -> bool,
    ) {
        names.iter().filter(|(_, flag)| wanted(*flag)).for_each(|(name, _)| self.add(position, made.get(name, 0)));
    }

    fn stated_memory(&self, position: Position) -> Memory {
        match position {
            Position::Function(function) => self.ir.effects(function).memory,
            Position::CallSite(call) => self.ir.effects(call).memory,
            _ => Memory::all(),
        }
    }

    /// The verifier wants `writable` to come with the right to write argument memory.
    fn memory_that_must_stay(&self, position: Position) -> Memory {
        let ir = self.ir;
        let writable = match position {
            Position::Function(function) => {
                ir[function].parameters().any(|value| ir.declared(value).has(ValueFlags::WRITABLE))
            }
            Position::CallSite(call) => (0..ir.arguments(call).len())
                .any(|index| ir.declared_argument(call, index as u32).has(ValueFlags::WRITABLE)),
            _ => false,
        };
        if writable { Memory::ARGUMENT.only(ReadWrite::WRITE) } else { Memory::empty() }
    }

    fn strengthen(&self, made: &mut Made, position: Position, stated: &mut ValueAttributes, attribute: &Attribute) {
        let written = match *attribute {
            Attribute::Align(align) => {
                stated.align = align;
                made.get("align", 1 << align)
            }
            Attribute::Dereferenceable(bytes) => {
                if (1..=bytes).contains(&stated.dereferenceable_or_null) {
                    self.remove(position, "dereferenceable_or_null");
                }
                stated.dereferenceable = bytes;
                made.get("dereferenceable", bytes)
            }
            Attribute::DereferenceableOrNull(bytes) => {
                stated.dereferenceable_or_null = bytes;
                made.get("dereferenceable_or_null", bytes)
            }
            Attribute::Access(ways) => {
                let name =
                    |ways: ReadWrite| ["readnone", "readonly", "writeonly"].get(usize::from(ways.bits())).copied();
                name(stated.access).inspect(|weaker| self.remove(position, weaker));
                stated.access &= ways;
                made.get(name(stated.access).expect("an improvement rules something out"), 0)
            }
            Attribute::Captures(captures) => {
                stated.captures &= captures;
                made.get("captures", stated.captures.bits().into())
            }
            Attribute::FloatClasses(classes) => {
                stated.float_classes &= classes;
                made.get("nofpclass", stated.float_classes.complement().bits().into())
            }
            Attribute::Range(ref start, ref end) => {
                stated.ranges = vec![(start.clone(), end.clone())];
                let (kind, width) = (llvm::attribute_id("range"), start.width().into());
                llvm::create_range_attribute(self.context, kind, width, start.words().as_ptr(), end.words().as_ptr())
            }
            Attribute::Function(_) | Attribute::Memory(_) | Attribute::Value(_) => return,
        };
        self.add(position, written);
    }
}
