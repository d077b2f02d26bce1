//! Collects the run-time checks of the facts.

use std::collections::BTreeMap;

use ascribe_framework::{Key, Lattice, LatticeRelation};
use ascribe_ir::{MemoryClaim, Position, Probe, Term, Type, Val, ValueFlags};

use crate::Facts;
use crate::observable::{Observation, observations};

/// Where an attribute says how its facts can be checked in a running program. What cannot be observed, such as a value
/// that may be poison, is counted as unchecked.
pub struct Checks<'a> {
    facts: &'a Facts,
    /// Every scalar in live code, with the places where it can be looked at.
    values: BTreeMap<Val, Vec<Observation>>,
    /// By function: whether calls may be added to it.
    is_open: Vec<bool>,
    list: Vec<Check>,
}

/// A fact, and the places that watch it; none if it is unchecked.
#[doc(hidden)]
pub struct Check {
    pub position: Position,
    pub fact: String,
    pub probes: Vec<Probe>,
}

impl<'a> Checks<'a> {
    #[doc(hidden)]
    pub fn new(facts: &'a Facts) -> Self {
        let ir = facts.ir();
        let is_open = ir.functions().map(|function| ir.takes_checks(function)).collect();
        Self { facts, values: observations(facts), is_open, list: Vec::new() }
    }

    /// Hands over the checks so far.
    #[doc(hidden)]
    pub fn take(&mut self) -> Vec<Check> {
        std::mem::take(&mut self.list)
    }

    /// Checks each scalar whose cell is not top, by the condition that the cell and the type give. `None` leaves a fact
    /// unchecked.
    pub fn values<L: LatticeRelation<Key = Val>>(&mut self, condition: impl Fn(&L::Value, Type) -> Option<Term>) {
        let (ir, cells) = (self.facts.ir(), self.facts.cells::<L>());
        for value in self.values.keys().copied().filter(|&value| !cells[value].is_top()).collect::<Vec<_>>() {
            self.value(value, format!("{:?}", cells[value]), condition(&cells[value], ir[value].ty));
        }
    }

    /// Checks one fact about a value wherever that is known not to be poison.
    pub fn value(&mut self, value: Val, fact: impl Into<String>, condition: Option<Term>) {
        let probe = |&Observation { before, seen }: &Observation| {
            Some(Probe::Holds { before, value: seen, condition: condition.clone()? })
        };
        let probes = self.values.get(&value).into_iter().flatten().filter_map(probe).collect();
        self.add(self.facts.ir().position(value), fact, probes);
    }

    /// Checks a fact about a position that says that none of these instructions is reached.
    pub fn never(&mut self, position: Position, fact: impl Into<String>, instructions: impl IntoIterator<Item = Val>) {
        let ir = self.facts.ir();
        let probes = instructions.into_iter().filter_map(|instruction| ir.insertion_point(instruction));
        self.add(position, fact, probes.map(Probe::Never).collect());
    }

    /// Checks what each function's pointer parameters have a claim for.
    pub(crate) fn parameters(&mut self, claim: impl Fn(Val) -> Option<(String, MemoryClaim)>) {
        let (facts, ir) = (self.facts, self.facts.ir());
        let is_plain = |&parameter: &Val| {
            ir[parameter].ty == Type::Pointer(0)
                && !ir.declared(parameter).flags.intersects(ValueFlags::ABI_MEMORY | ValueFlags::SWIFT_ERROR)
        };
        for parameter in facts.functions().flat_map(|function| ir[function].parameters()).filter(is_plain) {
            if let Some((fact, claim)) = claim(parameter) {
                self.add(ir.position(parameter), fact, vec![Probe::Memory(claim)]);
            }
        }
    }

    pub(crate) fn add(&mut self, position: Position, fact: impl Into<String>, mut probes: Vec<Probe>) {
        let ir = self.facts.ir();
        probes.retain(|probe| {
            let function = match *probe {
                Probe::Holds { before, .. } | Probe::Never(before) => ir.function_of(before),
                Probe::Memory(MemoryClaim::Unwritten(_)) => return true,
                Probe::Memory(ref claim) => claim.function(ir),
                Probe::NoUnwind(function) | Probe::NoReentry(function) => Some(function),
            };
            function.is_some_and(|function| self.is_open[function.index() as usize])
        });
        self.list.push(Check { position, fact: fact.into(), probes });
    }
}
