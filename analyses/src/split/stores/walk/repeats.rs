//! Loads that give a value which the same frame already has.

use ascribe_framework::Key;
use ascribe_ir::{Kind, Type, Val, ValueFlags};
use hashbrown::{HashMap, HashSet};

use super::super::writes::Event;
use super::{Address, Scalar, Walker, anchor};
use crate::points_to::{Locations, may_alias};

/// How many earlier accesses of the same address are tried, and how many blocks may lie between.
const MAX_CANDIDATES: usize = 4;
const MAX_BLOCKS: usize = 64;

impl Walker<'_> {
    /// `(load, value)`: the load gives the latest value of an earlier load or of what was stored, unless that is
    /// poison.
    pub fn repeats(&mut self) -> Vec<(Val, Val)> {
        let (ir, frames, mut found) = (self.ir, self.frames, Vec::new());
        for function in frames.functions() {
            let mut accesses = HashMap::<((Val, i64), Type), Vec<(Val, Val)>>::new();
            let mut blocks: Vec<_> = ir[function].blocks().collect();
            blocks.sort_unstable_by_key(|&block| ir[block].order);
            for access in
                blocks.into_iter().flat_map(|block| ir[block].instructions()).filter(|&value| frames.executes(value))
            {
                let (how, pointer, value) = match (ir[access].kind, ir.operands(access)) {
                    (Kind::Load(how, Some(_)), &[pointer]) => (how, pointer, access),
                    (Kind::Store(how), &[value, pointer]) => (how, pointer, value),
                    _ => continue,
                };
                if how.volatile || how.atomic || ir[value].ty.is_float() || !ir[value].ty.is_scalar() {
                    continue;
                }
                let (place, ty) = (anchor(ir, pointer), ir[value].ty);
                let earlier = accesses.entry((place, ty)).or_default();
                let nearest = earlier.iter().rev().take(MAX_CANDIDATES).find(|(other, _)| ir.dominates(*other, access));
                (self.scalar, self.steps) = (Scalar { ty, size: how.size, is_needed: false }, 0);
                if let Some(&(other, same)) = nearest.filter(|_| value == access)
                    && self.is_untouched(Address::From(place.0, place.1), other, access) == Some(true)
                {
                    found.push((access, same));
                }
                // Metadata can make poison of what a load finds.
                let declared = ir.declared(access);
                earlier
                    .extend((!declared.may_poison() || declared.has(ValueFlags::NOUNDEF)).then_some((access, value)));
            }
        }
        found
    }

    /// Whether nothing may write there on any path from one instruction to another that it dominates.
    fn is_untouched(&mut self, address: Address, from: Val, to: Val) -> Option<bool> {
        let (ir, locations) = (self.ir, self.locations(address));
        let (mut pending, mut seen) = (vec![(ir[to].block, to.index())], HashSet::new());
        while let Some((block, end)) = pending.pop() {
            let is_last = ir[from].block == block && from.index() < end;
            let events = self.writes.before(block, end).iter().rev();
            for (instruction, event) in events.take_while(|(instruction, _)| !is_last || *instruction > from) {
                self.spend(1)?;
                if self.may_touch(address, &locations, *instruction, event)? {
                    return Some(false);
                }
            }
            let above = ir.predecessors(block).iter().filter(|&&edge| !is_last && self.frames.is_live(ir[edge].at));
            pending.extend(
                above.map(|&edge| ir[edge].from).filter(|&block| seen.insert(block)).map(|block| (block, u32::MAX)),
            );
            (seen.len() <= MAX_BLOCKS).then_some(())?;
        }
        Some(true)
    }

    fn may_touch(&mut self, address: Address, locations: &Locations, instruction: Val, event: &Event) -> Option<bool> {
        let (ir, frames, size) = (self.ir, self.frames, self.scalar.size);
        let mut touches = self.is_disturbed_by(locations, instruction, event)?;
        touches |= event.writes.iter().any(|write| match (address, anchor(ir, write.pointer), write.size) {
            (Address::From(base, offset), (same, start), Some(length)) if base == same => {
                (1 - i64::from(size)..length.into()).contains(&(offset - start))
            }
            _ => may_alias((locations, size), (&frames.sets[write.pointer], write.size.unwrap_or(0)), &frames.escaped),
        });
        match ir[instruction].kind {
            Kind::Lifetime { .. } => touches |= locations.names(ir.original(ir.operands(instruction)[0])),
            Kind::Call(call) => {
                for callee in frames.entered(call) {
                    touches |= self.may_change(callee, locations)?;
                }
            }
            _ => {}
        }
        Some(touches)
    }
}
