//! Why a cell holds its value, and why a relation has a row.
//!
//! With [`Settings::explain`](crate::Settings::explain) the rule instances are kept, and a question evaluates them
//! again on the final values. Each derived row keeps the rule and the premises that first gave it.

mod rows;

use std::collections::VecDeque;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use hashbrown::{HashMap, HashSet};
pub use rows::{Premise, RelationView, RowOrigin, RowView};

use crate::ground::{Kept, Place, TOP, Table, Value};
use crate::solve::{Buckets, Instance, System, applies, contribution};
use crate::{CellName, Field, RuleName, Solution};

pub(crate) struct Explainer {
    system: System,
    /// All instances by head, also those that the strategy never saw.
    writers: OnceLock<Buckets<Instance>>,
}

impl From<System> for Explainer {
    fn from(system: System) -> Self {
        Self { system, writers: OnceLock::new() }
    }
}

impl Solution {
    /// A cell to ask about, if its lattice was solved.
    pub fn cell(&self, CellName { id, key, .. }: CellName) -> Option<CellView<'_>> {
        let table = self.database.tables.get(&id)?;
        Some(CellView { solution: self, table, key: key.index, place: Place::Cell })
    }

    /// Every cell that is not top, lattice by lattice in the order of their names.
    pub fn all_cells(&self) -> impl Iterator<Item = CellView<'_>> {
        self.lattices().into_iter().flat_map(LatticeView::cells).filter(|cell| !cell.is_top())
    }

    /// Every lattice that was needed, in the order of their names.
    pub fn lattices(&self) -> Vec<LatticeView<'_>> {
        let mut all: Vec<_> =
            self.database.tables.values().map(|table| LatticeView { solution: self, table }).collect();
        all.sort_by_key(|lattice| (lattice.name(), lattice.table.stage));
        all
    }
}

/// A lattice whose type need not be known.
#[derive(Clone, Copy)]
pub struct LatticeView<'a> {
    solution: &'a Solution,
    table: &'a Table,
}

impl<'a> LatticeView<'a> {
    /// Its name.
    pub fn name(self) -> &'static str {
        self.table.node.name
    }

    /// Its name with its crate and modules, as far as the compiler tells.
    pub fn path(self) -> &'static str {
        (self.table.node.path)()
    }

    /// Each cell that a rule mentions, even if it is top.
    pub fn cells(self) -> impl Iterator<Item = CellView<'a>> {
        let Self { solution, table } = self;
        table.layout.cells.iter().map(move |(key, _)| CellView { solution, table, key, place: Place::Cell })
    }
}

/// A cell, one of its channels, or its known bound.
#[derive(Clone, Copy)]
pub struct CellView<'a> {
    solution: &'a Solution,
    table: &'a Table,
    key: u32,
    place: Place,
}

/// Where a value comes from.
#[non_exhaustive]
pub enum Origin<'a> {
    /// No rule covers the position, and nothing is known of it.
    Uncovered,
    /// A `known` rule states it. Where it takes several, [`CellView::known_by`] has all.
    Known(RuleName),
    /// It is the meet of these: a known bound, an earlier solve, channels.
    Meet(Vec<CellView<'a>>),
    /// It is the join of what these instances give; bottom if there are none.
    Join(Vec<Step<'a>>),
    /// The solve did not keep its instances.
    NotKept,
}

/// One rule instance, evaluated on the final values.
#[derive(Clone)]
#[non_exhaustive]
pub struct Step<'a> {
    /// The rule.
    pub rule: RuleName,
    /// What it contributes; `None` if a guard or a condition fails.
    pub gives: Option<String>,
    /// Whether that is top.
    pub gives_top: bool,
    /// Whether that is the cell's whole value, so that this instance alone accounts for it.
    pub gives_all: bool,
    /// Whether that is more than bottom.
    pub raises: bool,
    /// Its guards that were solved with it.
    pub guards: Vec<CellView<'a>>,
    /// The cells whose values it reads.
    pub reads: Vec<CellView<'a>>,
    /// The rows and the finished cells that it was grounded on, and the sets that `each` took a member from.
    pub premises: Vec<Premise<'a>>,
    /// What the rule itself gives, if widening has made `gives` more than that.
    pub before_widening: Option<String>,
}

/// A cell on the chain that [`CellView::why_not`] finds.
#[non_exhaustive]
pub struct Link<'a> {
    /// The cell.
    pub cell: CellView<'a>,
    /// The rule by which the next cell spoils it, or by which the last is spoiled. `None` for a meet, and for a last
    /// cell that is uncovered or that no single rule spoils, such as a set that overflowed.
    pub rule: Option<RuleName>,
    /// The instance of that rule.
    pub step: Option<Step<'a>>,
}

impl<'a> CellView<'a> {
    /// The lattice and the key.
    pub fn name(self) -> CellName {
        self.table.name(self.key)
    }

    /// The solve that it belongs to.
    pub fn solution(self) -> &'a Solution {
        self.solution
    }

    /// Hands over the columns of the key. A dense id is one field, which holds an [`AnyKey`](crate::AnyKey).
    pub fn with_key<T>(self, take: impl FnOnce(&[Field<'_>]) -> T) -> T {
        self.table.with_fields(self.key, take)
    }

    /// The `known` rules that together give the key's bound.
    pub fn known_by(self) -> Vec<RuleName> {
        Some(self.table.layout.known.get(self.key))
            .filter(|&slot| slot != TOP)
            .into_iter()
            .flat_map(|slot| self.table.known_by.of(slot))
            .collect()
    }

    /// The channel's name, `own` or `known`; `None` for the cell itself.
    pub fn channel(self) -> Option<&'static str> {
        match self.place {
            Place::Cell => None,
            Place::Known => Some("known"),
            Place::Channel(position) => Some(self.table.layout.channels[position].0.map_or("own", |(_, name)| name)),
        }
    }

    /// The value, as it prints.
    pub fn value(self) -> String {
        format!("{:?}", self.held())
    }

    /// Whether the value says nothing.
    pub fn is_top(self) -> bool {
        self.held().at_top()
    }

    /// Whether nothing has raised the value.
    pub fn is_bottom(self) -> bool {
        self.held().at_bottom()
    }

    /// One step of the derivation.
    pub fn origin(self) -> Origin<'a> {
        let (layout, slot) = (&self.table.layout, self.slot());
        if slot == TOP {
            let earlier = self.table.earlier.as_deref().map(|table| Self { table, place: Place::Cell, ..self });
            let covered = earlier.filter(|earlier| self.place == Place::Cell && earlier.slot() != TOP);
            return covered.map_or(Origin::Uncovered, |earlier| Origin::Meet(vec![earlier]));
        }
        if slot == layout.rest() {
            return Origin::Join(Vec::new());
        }
        if slot < layout.first_solved {
            return match (self.table.known_by.of(slot).last(), &self.table.earlier) {
                (None, Some(table)) => Origin::Meet(vec![Self { table, place: Place::Cell, ..self }]),
                (rule, _) => rule.map_or(Origin::Uncovered, Origin::Known),
            };
        }
        let parts = (0..layout.channels.len()).map(Place::Channel).chain([Place::Known]);
        let parts: Vec<_> = parts.map(|place| Self { place, ..self }).filter(|part| part.slot() != TOP).collect();
        if parts.iter().all(|part| part.slot() != slot) {
            return Origin::Meet(parts);
        }
        let explainer = self.table.stage.and_then(|stage| self.solution.systems[stage].as_ref());
        explainer.map_or(Origin::NotKept, |explainer| Origin::Join(self.steps(explainer)))
    }

    /// The shortest chain of cells from this one to where its value arises: for a cell at top, to one that was spoiled
    /// at the source.
    pub fn why_not(self) -> Vec<Link<'a>> {
        self.why_not_among(|_| true)
    }

    /// The same, through `suspects` only.
    pub fn why_not_among(self, suspects: impl Fn(Self) -> bool) -> Vec<Link<'a>> {
        let link = |cell, step: Option<Step<'a>>| Link { cell, rule: step.as_ref().map(|step| step.rule), step };
        let (mut came_from, mut seen) = (HashMap::new(), HashSet::<Self>::from([self]));
        let (mut queue, mut last) = (VecDeque::from([self]), link(self, None));
        'search: while let Some(cell) = queue.pop_front() {
            let mut causes = Vec::new();
            match cell.origin() {
                // The lattice's own channel is listed first, and is the one whose failure people ask about.
                Origin::Meet(parts) => {
                    let whole = parts.into_iter().find(|part| part.held().equals(cell.held()));
                    causes.extend(whole.map(|part| (None, vec![part])));
                }
                Origin::Join(steps) => {
                    // If the cells only blame each other, the chain ends where a lesser value enters their cycle.
                    if steps.iter().any(|step| step.raises && !step.gives_all) {
                        last = link(cell, None);
                    }
                    for step in steps.into_iter().filter(|step| step.gives_all) {
                        let culprits = step.culprits(cell, &suspects);
                        causes.push((Some(step), culprits));
                    }
                }
                _ => {}
            }
            if causes.is_empty() {
                last = link(cell, None);
                break;
            }
            for (step, culprits) in causes {
                if culprits.is_empty() {
                    last = link(cell, step);
                    break 'search;
                }
                for culprit in culprits.into_iter().filter(|&culprit| seen.insert(culprit)) {
                    came_from.insert(culprit, link(cell, step.clone()));
                    queue.push_back(culprit);
                }
            }
        }
        let mut chain: Vec<_> = std::iter::successors(Some(last), |link| came_from.remove(&link.cell)).collect();
        chain.reverse();
        chain
    }

    fn slot(self) -> u32 {
        self.table.layout.slot(self.key, self.place)
    }

    fn held(self) -> &'a dyn Value {
        self.table.store.get(self.slot())
    }

    fn steps(self, explainer: &'a Explainer) -> Vec<Step<'a>> {
        let System { graph, tables } = &explainer.system;
        let by_head = graph.all().map(|instance| (graph.head(instance).index() as u32, instance));
        let writers = explainer.writers.get_or_init(|| Buckets::new(graph.cell_count(), by_head));
        let number = tables.finished.iter().position(|table| std::ptr::eq(&**table, self.table));
        let base = graph.bases()[number.expect("a stage keeps the tables that it solved")];
        let step = |&instance: &Instance| {
            let (rule, row) = graph.locate(instance);
            let Kept { keys, own, premises, numbers } = rule.kept.as_ref().expect("kept with the stage");
            let mut inputs = (1..rule.columns.len()).map(|column| {
                let (table, key) = (tables.get(rule.columns[column].table), keys[row * rule.columns.len() + column]);
                let place = match own[column].then(|| table.layout.slot(key, Place::Channel(0))) {
                    None => Place::Cell,
                    Some(TOP) => Place::Known,
                    Some(_) => Place::Channel(0),
                };
                Self { solution: self.solution, table, key, place }
            });
            let gives = applies(graph, tables, instance).then(|| contribution(graph, tables, instance)).flatten();
            let exact = gives
                .as_ref()
                .and_then(|gives| graph.bound(instance).evaluate(tables).filter(|exact| !gives.below(&**exact)));
            Step {
                rule: rule.name,
                premises: self.solution.premises(premises, &numbers[row * premises.len()..]),
                before_widening: exact.map(|value| format!("{value:?}")),
                gives_top: gives.as_ref().is_some_and(|value| value.at_top()),
                gives_all: gives.as_ref().is_some_and(|value| value.equals(self.held())),
                raises: gives.as_ref().is_some_and(|value| !value.at_bottom()),
                gives: gives.map(|value| format!("{value:?}")),
                guards: inputs.by_ref().take(rule.guards).collect(),
                reads: inputs.collect(),
            }
        };
        writers.get(base + self.slot()).iter().map(step).collect()
    }
}

impl<'a> Step<'a> {
    /// The inputs among `suspects` to blame for what it gives to `head`: those of the same lattice that hold as much,
    /// or else those at top. Another lattice's guard only says that the rule applies, so it is passed over.
    pub fn culprits(&self, head: CellView<'a>, suspects: impl Fn(CellView<'a>) -> bool) -> Vec<CellView<'a>> {
        let holds_as_much =
            |input: &CellView<'_>| input.table.node.id == head.table.node.id && head.held().below(input.held());
        let inputs = self.guards.iter().chain(&self.reads).copied();
        let alike: Vec<_> = inputs.filter(|input| holds_as_much(input) && suspects(*input)).collect();
        if alike.is_empty() {
            self.reads.iter().copied().filter(|&read| read.is_top() && suspects(read)).collect()
        } else {
            alike
        }
    }
}

impl fmt::Display for CellView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]", self.table.node.name, self.table.key_text(self.key))
    }
}

impl PartialEq for CellView<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.table, other.table) && (self.key, self.place) == (other.key, other.place)
    }
}

impl Eq for CellView<'_> {}

impl Hash for CellView<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (std::ptr::from_ref(self.table), self.key, self.place).hash(hasher);
    }
}
