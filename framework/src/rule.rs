//! Rules as data: what each one reads and writes, and the function that evaluates it.

use std::any::TypeId;
use std::fmt;

use crate::ground::{Grounded, Grounder, NewStore, new_store};
use crate::key::KeyType;
use crate::plain::{NewRows, Scope, new_rows};
use crate::{Key, Lattice, Relation};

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
    pub(crate) head: Node,
    pub(crate) action: Action,
}

impl Rule {
    pub(crate) fn widens(&self) -> bool {
        matches!(self.action, Action::Ground { role: Role::Widen, .. })
    }

    /// Whether it stays when its block is skipped: bounds and plain relations hold whatever is deduced.
    pub(crate) fn states_fact(&self) -> bool {
        matches!(self.action, Action::Derive(_) | Action::Ground { role: Role::Known, .. })
    }
}

#[derive(Clone, Copy)]
pub enum Role {
    Deduce,
    Known,
    Widen,
}

#[derive(Clone, Copy)]
pub enum Action {
    Derive(for<'a> fn(&mut Scope<'a>)),
    Ground { role: Role, ground: fn(&Grounder<'_>) -> Grounded },
}

/// A plain relation or a lattice relation.
#[derive(Clone, Copy)]
pub struct Node {
    pub(crate) id: TypeId,
    pub(crate) name: &'static str,
    pub(crate) home: fn() -> Option<RuleSet>,
    pub(crate) storage: Storage,
}

#[derive(Clone, Copy)]
pub(crate) enum Storage {
    Rows(NewRows),
    Cells { new: NewStore, key: KeyType },
}

impl Node {
    pub(crate) fn lattice<L: LatticeRelation>() -> Self {
        let storage = Storage::Cells { new: new_store::<L::Value>, key: KeyType::of::<L::Key>() };
        Self { id: TypeId::of::<L>(), name: L::NAME, home: L::home, storage }
    }

    fn relation<R: Relation>() -> Self {
        Self { id: TypeId::of::<R>(), name: R::NAME, home: R::home, storage: Storage::Rows(new_rows::<R>) }
    }

    pub(crate) fn is_lattice(&self) -> bool {
        matches!(self.storage, Storage::Cells { .. })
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

pub fn derives<R: Relation>(derive: for<'a> fn(&mut Scope<'a>)) -> (Node, Action) {
    (Node::relation::<R>(), Action::Derive(derive))
}

pub fn grounds<L: LatticeRelation>(role: Role, ground: fn(&Grounder<'_>) -> Grounded) -> (Node, Action) {
    (Node::lattice::<L>(), Action::Ground { role, ground })
}

pub fn rule(text: &'static str, file: &'static str, line: u32, reads: Vec<Dependency>, does: (Node, Action)) -> Rule {
    Rule { name: RuleName { text, file, line }, block: None, owner: "", reads, head: does.0, action: does.1 }
}

pub fn written_in<R: Rules>(mut rules: Vec<Rule>) -> Vec<Rule> {
    for rule in &mut rules {
        rule.block = Some(TypeId::of::<R>());
    }
    rules
}
