//! A phi's input by edge, in constant time.

use std::cell::RefCell;

use ascribe_ir::{Edge, Ir, Val};
use hashbrown::HashMap;

/// A phi with more inputs than this is indexed when it is first asked about.
const MAX_SCANNED: usize = 16;

#[derive(Default)]
pub(super) struct PhiInputs(RefCell<HashMap<Val, HashMap<Edge, Val>>>);

impl PhiInputs {
    pub fn get(&self, ir: &Ir, phi: Val, edge: Edge) -> Option<Val> {
        let mut inputs = ir.incoming(phi).map(|(input, edge)| (edge, input));
        if ir.operands(phi).len() <= MAX_SCANNED {
            return inputs.find_map(|(own, input)| (own == edge).then_some(input));
        }
        self.0.borrow_mut().entry(phi).or_insert_with(|| inputs.collect()).get(&edge).copied()
    }
}
