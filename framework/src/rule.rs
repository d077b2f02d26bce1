//! Rules as data: what each one reads and writes, and the function that evaluates it.

use std::any::{Any, TypeId};
use std::fmt;

use crate::ground::{Grounded, Grounder, NewStore, Wave, new_store};
use crate::key::KeyType;
use crate::names::AnyNames;
use crate::plain::{RowType, Scope, Step};
use crate::{Database, Field, Key, Lattice, Relation};

/// A cell for each key. Only `lattice name(Key): Value;` in [`rules!`](crate::rules) implements this.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a lattice relation",
    label = "expected a name that `lattice name(Key): Value;` declares",
    note = "in a rule, square brackets read a cell, and a plain relation takes parentheses"
)]
pub trait LatticeRelation: 'static {
    /// What names a cell.
    type Key: Key;
    /// What a cell holds.
    type Value: Lattice;
    /// The name in messages.
    const NAME: &'static str;

    /// The block that declares it, which a program takes in when one of its rules mentions it.
    #[doc(hidden)]
    fn home() -> Option<RuleSet>;

    /// The columns of a key that has several.
    #[doc(hidden)]
    fn fields(_name: &dyn Any) -> Option<Vec<Field<'_>>> {
        None
    }
}

/// A block of rules. Only [`rules!`](crate::rules) implements this.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a block of rules",
    label = "name the `struct` that a `rules!` block starts with"
)]
pub trait Rules: 'static {
    /// Its rules, and those of the blocks that it includes.
    #[doc(hidden)]
    fn rules() -> Vec<Rule>;
}

/// A block of rules as a value.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct RuleSet {
    pub(crate) id: TypeId,
    pub(crate) rules: fn() -> Vec<Rule>,
}

impl RuleSet {
    /// The block `R`.
    pub fn of<R: Rules>() -> Self {
        Self { id: TypeId::of::<R>(), rules: R::rules }
    }
}

/// How people know a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RuleName {
    /// The first sentence of its doc comment, or else its head and the relations that it joins.
    pub text: &'static str,
    /// Its source file; empty for the framework's own.
    pub file: &'static str,
    /// Its line.
    pub line: u32,
}

impl fmt::Display for RuleName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.text)?;
        if self.file.is_empty() { Ok(()) } else { write!(f, " ({}:{})", self.file, self.line) }
    }
}

/// One compiled rule.
#[derive(Clone)]
#[doc(hidden)]
pub struct Rule {
    pub(crate) name: RuleName,
    pub(crate) block: Option<TypeId>,
    /// The name under which the program holds it.
    pub(crate) owner: &'static str,
    pub(crate) reads: Vec<Dependency>,
    /// Which of `reads` each number is of that the rule notes for explanations.
    pub(crate) premises: &'static [usize],
    pub(crate) head: Node,
    pub(crate) action: Action,
}

impl Rule {
    pub(crate) fn widens(&self) -> bool {
        matches!(self.action, Action::Ground { role: Role::Widen, .. })
    }

    pub(crate) fn is_known(&self) -> bool {
        matches!(self.action, Action::Ground { role: Role::Known, .. })
    }

    pub(crate) fn reduces(&self) -> bool {
        matches!(self.action, Action::Ground { role: Role::Reduce, .. })
    }

    /// Whether it has to be grounded again as cells rise.
    pub(crate) fn needs_waves(&self) -> bool {
        matches!(self.action, Action::Waves(_)) || self.reduces()
    }

    /// Whether it may stay when its block is skipped: bounds and plain relations hold whatever is deduced.
    pub(crate) fn states_fact(&self) -> bool {
        matches!(self.action, Action::Derive(_)) || self.is_known()
    }

    /// The relations that its premises are of.
    pub(crate) fn premise_nodes(&self) -> Vec<Node> {
        self.premises.iter().map(|&read| self.reads[read].on).collect()
    }
}

#[derive(Clone, Copy)]
pub enum Role {
    Deduce,
    Known,
    Widen,
    Reduce,
}

#[derive(Clone, Copy)]
pub enum Action {
    Derive(for<'a> fn(&'a Scope<'a>) -> Step<'a>),
    Waves(for<'a> fn(&'a Database) -> Wave<'a>),
    Ground { role: Role, ground: fn(&Grounder<'_>) -> Grounded },
}

/// A plain relation or a lattice relation.
#[derive(Clone, Copy)]
pub struct Node {
    pub(crate) id: TypeId,
    pub(crate) name: &'static str,
    pub(crate) path: fn() -> &'static str,
    pub(crate) home: fn() -> Option<RuleSet>,
    pub(crate) storage: Storage,
}

#[derive(Clone, Copy)]
pub(crate) enum Storage {
    Rows(RowType),
    Cells(CellType),
}

#[derive(Clone, Copy)]
pub(crate) struct CellType {
    pub new_store: NewStore,
    pub new_names: fn() -> Option<AnyNames>,
    pub fields: fn(&dyn Any) -> Option<Vec<Field<'_>>>,
    pub key: KeyType,
}

impl Node {
    pub(crate) fn lattice<L: LatticeRelation>() -> Self {
        let storage = Storage::Cells(CellType {
            new_store: new_store::<L::Value>,
            new_names: L::Key::new_names,
            fields: L::fields,
            key: KeyType::of::<L::Key>(),
        });
        Self { id: TypeId::of::<L>(), name: L::NAME, path: std::any::type_name::<L>, home: L::home, storage }
    }

    pub(crate) fn relation<R: Relation>() -> Self {
        let storage = Storage::Rows(RowType::of::<R>());
        Self { id: TypeId::of::<R>(), name: R::NAME, path: std::any::type_name::<R>, home: R::home, storage }
    }

    pub(crate) fn is_lattice(&self) -> bool {
        matches!(self.storage, Storage::Cells(_))
    }

    pub(crate) fn cell_type(&self) -> CellType {
        let Storage::Cells(cells) = self.storage else { unreachable!("only lattices have cells") };
        cells
    }

    pub(crate) fn row_type(&self) -> RowType {
        let Storage::Rows(rows) = self.storage else { unreachable!("only plain relations have rows") };
        rows
    }
}

/// When a rule needs what it reads.
#[derive(Clone, Copy, PartialEq)]
pub enum Timing {
    /// It may still be growing.
    Open,
    /// It must be finished.
    Complete,
    /// It must be finished; where that cannot be, the rule first reads top and its lattice is solved again later.
    Earlier,
}

#[derive(Clone, Copy)]
pub struct Dependency {
    pub(crate) on: Node,
    pub(crate) timing: Timing,
}

pub fn on_lattice<L: LatticeRelation>(timing: Timing) -> Dependency {
    Dependency { on: Node::lattice::<L>(), timing }
}

pub fn on_relation<R: Relation>(timing: Timing) -> Dependency {
    Dependency { on: Node::relation::<R>(), timing }
}

pub fn derives<R: Relation>(derive: for<'a> fn(&'a Scope<'a>) -> Step<'a>) -> (Node, Action) {
    (Node::relation::<R>(), Action::Derive(derive))
}

pub fn grounds<L: LatticeRelation>(role: Role, ground: fn(&Grounder<'_>) -> Grounded) -> (Node, Action) {
    (Node::lattice::<L>(), Action::Ground { role, ground })
}

pub fn grounds_in_waves<L: LatticeRelation>(start: for<'a> fn(&'a Database) -> Wave<'a>) -> (Node, Action) {
    (Node::lattice::<L>(), Action::Waves(start))
}

pub fn rule(
    text: &'static str,
    file: &'static str,
    line: u32,
    reads: Vec<Dependency>,
    premises: &'static [usize],
    (head, action): (Node, Action),
) -> Rule {
    Rule { name: RuleName { text, file, line }, block: None, owner: "", reads, premises, head, action }
}

pub fn written_in<R: Rules>(mut rules: Vec<Rule>) -> Vec<Rule> {
    for rule in &mut rules {
        rule.block = Some(TypeId::of::<R>());
    }
    rules
}
