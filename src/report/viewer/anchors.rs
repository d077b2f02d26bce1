//! Which line of the page a position is on.

use std::collections::HashMap;

use ascribe_framework::AnyKey;
use ascribe_ir::{Block, Ir, Kind, Line, Place, Site, Val};

use crate::report::names::{place_of, site_of};

/// Lines are counted from one through all functions. Zero stands for a position that the page does not show.
#[derive(Default)]
pub(super) struct Anchors(HashMap<Line, usize>);

impl Anchors {
    pub fn add(&mut self, line: Line, number: usize) {
        self.0.insert(line, number);
    }

    pub fn of(&self, ir: &Ir, key: AnyKey) -> usize {
        let found = if let Some(value) = key.downcast::<Val>() {
            self.of_value(ir, value)
        } else if let Some(site) = site_of(key) {
            self.of_site(ir, site)
        } else if let Some(block) = key.downcast::<Block>() {
            self.of_block(ir, block)
        } else {
            place_of(ir, key).and_then(|place| self.of_place(ir, place))
        };
        found.unwrap_or(0)
    }

    fn of_value(&self, ir: &Ir, value: Val) -> Option<usize> {
        let function = ir.function_of(Some(value).filter(|&value| value != Val::outside())?)?;
        let own = match ir[value].kind {
            Kind::Passed(call, _) => self.of_site(ir, call.into()),
            _ => self.0.get(&Line::Instruction(ir.original(value))).copied(),
        };
        own.or_else(|| self.of_site(ir, function.into()))
    }

    fn of_site(&self, ir: &Ir, site: Site) -> Option<usize> {
        match site {
            Site::Function(function) => self.0.get(&Line::Function(function)).copied(),
            Site::Call(call) => self.of_value(ir, ir[call].value),
        }
    }

    /// An entry block may have no label.
    fn of_block(&self, ir: &Ir, block: Block) -> Option<usize> {
        self.0.get(&Line::Label(block)).copied().or_else(|| self.of_value(ir, ir[block].instructions().next()?))
    }

    fn of_place(&self, ir: &Ir, place: Place) -> Option<usize> {
        match place {
            Place::Entry(function) => self.of_site(ir, function.into()),
            Place::Block(block) => self.of_block(ir, block),
            Place::Edge(edge) => self.of_value(ir, ir[ir[edge].from].terminator()),
            Place::After(value) | Place::Arm(value, _) | Place::Undecided(value) => self.of_value(ir, value),
            Place::Target(call) => self.of_site(ir, call.into()),
            _ => None,
        }
    }
}
