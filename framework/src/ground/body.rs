//! The pure function of a rule, behind an interface that hides its types.

use std::marker::PhantomData;

use super::{Tables, Value};
use crate::{Lattice, LatticeRelation};

/// Where one column of a rule's instances finds its cells.
#[derive(Clone, Copy)]
pub(crate) struct Column {
    pub table: u32,
    /// The stage-wide number of the table's first cell.
    pub base: u32,
}

/// Some cells of one instance.
#[derive(Clone, Copy)]
pub(crate) struct Operands<'a> {
    pub columns: &'a [Column],
    pub cells: &'a [u32],
}

impl Operands<'_> {
    /// The table and slot of one cell.
    #[inline]
    pub fn at(self, position: usize) -> (u32, u32) {
        let Column { table, base } = self.columns[position];
        (table, self.cells[position] - base)
    }
}

/// The values that a firing reads.
#[derive(Clone, Copy)]
pub struct Inputs<'a>(Origin<'a>);

#[derive(Clone, Copy)]
enum Origin<'a> {
    Cells(&'a Tables, Operands<'a>),
    Given(&'a [&'a dyn Value]),
}

impl<'a> Inputs<'a> {
    pub(crate) fn cells(tables: &'a Tables, reads: Operands<'a>) -> Self {
        Self(Origin::Cells(tables, reads))
    }

    pub(crate) fn given(values: &'a [&'a dyn Value]) -> Self {
        Self(Origin::Given(values))
    }

    #[inline(always)]
    pub fn get<L: LatticeRelation>(self, position: usize) -> &'a L::Value {
        self.typed(position)
    }

    #[inline(always)]
    fn typed<V: Lattice>(self, position: usize) -> &'a V {
        match self.0 {
            Origin::Cells(tables, reads) => {
                let (table, slot) = reads.at(position);
                &tables.get(table).store.typed().values[slot as usize]
            }
            Origin::Given(values) => values[position].typed(),
        }
    }

    fn len(self) -> usize {
        match self.0 {
            Origin::Cells(_, reads) => reads.cells.len(),
            Origin::Given(values) => values.len(),
        }
    }
}

/// What a join did to a cell.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rise {
    None,
    Some,
    ToTop,
}

pub(crate) trait Body: Send + Sync {
    /// Evaluates one instance and joins the result into `head`, a table and a slot.
    fn fire(&self, row: usize, head: (u32, u32), reads: Operands<'_>, tables: &mut Tables) -> Rise;

    /// What one instance contributes, before widening.
    fn evaluate(&self, row: usize, inputs: Inputs<'_>) -> Option<Box<dyn Value>>;
}

struct Function<F, V>(F, PhantomData<V>);

impl<V: Lattice, F: Fn(usize, Inputs<'_>) -> Option<V> + Send + Sync> Body for Function<F, V> {
    fn fire(&self, row: usize, (table, slot): (u32, u32), reads: Operands<'_>, tables: &mut Tables) -> Rise {
        match self.0(row, Inputs::cells(tables, reads)) {
            Some(value) => tables.open(table).store.typed_mut().raise(slot, value),
            None => Rise::None,
        }
    }

    fn evaluate(&self, row: usize, inputs: Inputs<'_>) -> Option<Box<dyn Value>> {
        Some(Box::new(self.0(row, inputs)?))
    }
}

pub(super) fn of_function<V: Lattice, E: Send + Sync + 'static>(
    captured: Vec<E>,
    function: impl Fn(&E, Inputs<'_>) -> Option<V> + Send + Sync + 'static,
) -> Box<dyn Body> {
    Box::new(Function(move |row: usize, inputs: Inputs<'_>| function(&captured[row], inputs), PhantomData))
}

/// The rule that makes a cell the meet of its known bound and its channels.
pub(super) fn of_meet<V: Lattice>() -> Box<dyn Body> {
    let meet = |_: usize, inputs: Inputs<'_>| {
        let mut bounds = (0..inputs.len()).map(|position| inputs.typed::<V>(position)).filter(|bound| !bound.is_top());
        let Some(first) = bounds.next() else { return Some(V::top()) };
        Some(bounds.fold(first.clone(), V::met))
    };
    Box::new(Function(meet, PhantomData))
}
