//! Blocks where paths meet, and their phis.

use super::builder::Builder;
use super::types::{I32, Type, Value};

/// Where the incoming values of a phi come from.
#[derive(Clone, Copy)]
pub enum Source {
    MostlyConstants,
    Any,
}

/// A block with a phi for each slot, and one for the checksum.
pub struct Join {
    pub label: String,
    slots: Vec<(Type, Source)>,
    /// Each edge's block and values, the checksum last.
    edges: Vec<(String, Vec<Value>)>,
    phis: Vec<Value>,
    /// The line of the label, to which the phis are added once every edge is known.
    line: usize,
}

impl Join {
    /// Counts the last edge twice, as a switch with two cases for one target needs.
    pub fn repeat_last_edge(&mut self) {
        self.edges.extend(self.edges.last().cloned());
    }
}

impl Builder<'_> {
    pub fn random_slots(&mut self) -> Vec<(Type, Source)> {
        let count = self.program.choose(&[0, 1, 1, 1, 2]);
        (0..count)
            .map(|_| (self.program.any_type(), self.program.choose(&[Source::MostlyConstants, Source::Any])))
            .collect()
    }

    pub fn plan_join(&mut self, slots: Vec<(Type, Source)>) -> Join {
        Join { label: self.fresh("join"), slots, edges: Vec::new(), phis: Vec::new(), line: 0 }
    }

    pub fn plan_random_join(&mut self) -> Join {
        let slots = self.random_slots();
        self.plan_join(slots)
    }

    /// Values for the slots of `join`, starting with `given`.
    fn fill_slots(&mut self, join: &Join, given: &[Value]) -> Vec<Value> {
        let mut values = given.to_vec();
        for &(ty, source) in &join.slots[given.len()..] {
            let constants = if matches!(source, Source::MostlyConstants) { 90 } else { 15 };
            values.push(if self.program.chance(constants) { self.program.constant(ty) } else { self.pick(ty) });
        }
        values
    }

    /// Records an edge from the open block, with `given` for the first slots. The caller writes the terminator.
    pub fn arrive_with(&mut self, join: &mut Join, given: &[Value]) {
        let mut values = self.fill_slots(join, given);
        values.push(self.sum.clone());
        join.edges.push((self.block.clone(), values));
    }

    /// Fills the open block with `body` and jumps to `join`. Afterwards the scope and checksum are as before.
    pub fn arm(&mut self, join: &mut Join, body: impl FnOnce(&mut Self)) {
        let sum = self.sum.clone();
        let values = self.scoped(|b| {
            body(b);
            b.fill_slots(join, &[])
        });
        self.arrive_with(join, &values);
        self.emit(format!("br label %{}", join.label));
        self.sum = sum;
    }

    /// Starts the block, whose edges need not all be known yet. Returns the phi of each slot.
    pub fn open_join(&mut self, join: &mut Join) -> Vec<Value> {
        join.line = self.lines.len();
        self.start_block(&join.label);
        let slots: Vec<_> = join.slots.iter().map(|&(ty, _)| Value::new(ty, self.fresh("%phi"))).collect();
        self.sum = Value::new(I32, self.fresh("%sum"));
        join.phis = slots.iter().chain([&self.sum]).cloned().collect();
        slots
    }

    /// Writes the phis of an opened block.
    pub fn seal_join(&mut self, join: Join) {
        for (slot, phi) in join.phis.iter().enumerate() {
            let edges = join.edges.iter().map(|(block, values)| format!("[ {}, %{block} ]", values[slot].name));
            self.lines[join.line] +=
                &format!("\n  {} = phi {} {}", phi.name, phi.ty, edges.collect::<Vec<_>>().join(", "));
        }
    }

    /// Starts a block whose edges are all known. Returns the phi of each slot.
    pub fn finish_join(&mut self, mut join: Join) -> Vec<Value> {
        let phis = self.open_join(&mut join);
        self.seal_join(join);
        phis
    }

    /// Starts a block whose edges are all known, and uses its phis.
    pub fn continue_at(&mut self, join: Join) {
        let phis = self.finish_join(join);
        self.use_phis(phis);
    }

    /// Brings phis into scope, often followed by what phi folding or jump threading looks for.
    pub fn use_phis(&mut self, phis: Vec<Value>) {
        let integer = phis.iter().find(|phi| phi.ty.is_int()).cloned();
        phis.into_iter().for_each(|phi| self.bind(phi));
        let Some(mut value) = integer else { return };
        match self.program.below(10) {
            0..=2 => {
                for _ in 0..=self.program.below(2) {
                    value = self.combine(&value);
                }
                self.bind(value);
            }
            3..=6 if self.budget > 0 => {
                self.budget -= 1;
                self.branch_on_chain(value);
            }
            _ => {}
        }
    }
}
