//! The mistakes that can be seen within one block. The compiler and the scheduler find those across blocks.

use std::collections::BTreeSet;

use syn::{Error, Path, Result};

use crate::syntax::{Block, Cell, Clause, Declaration, Head, Role, Rule, Timing, text};

pub fn rule(block: &Block, rule: &Rule) -> Result<()> {
    match &rule.head {
        Head::Row(relation, columns) => row(block, relation, columns.len())?,
        Head::Cell { role, cell, .. } => {
            is_lattice(block, cell)?;
            head_channel(block, *role, cell)?;
            every_key(*role, cell)?;
            covered(block, *role, cell)?;
        }
    }
    body(block, rule)?;
    stratified(block, rule)
}

pub fn body(block: &Block, rule: &Rule) -> Result<()> {
    for clause in &rule.body {
        match clause {
            Clause::Row { relation, arguments, .. } => row(block, relation, arguments.len())?,
            Clause::Guard { cell, .. } | Clause::Read { cell, .. } => {
                is_lattice(block, cell)?;
                if let Some(channel) = cell.channel.as_ref().filter(|channel| *channel != "own") {
                    return Err(Error::new(channel.span(), "`own` is the only channel that can be read alone"));
                }
            }
            Clause::Each { cell, .. } => {
                is_lattice(block, cell)?;
                if let Some(channel) = &cell.channel {
                    return Err(Error::new(channel.span(), "`each` reads a whole cell, not one channel"));
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn every_key(role: Role, cell: &Cell) -> Result<()> {
    let message = match (role, cell.is_every()) {
        (Role::Reduce, false) => "`reduce` applies to every cell: write `lattice[..]`",
        (Role::Join | Role::Define | Role::Known, true) => "only `cover`, `widen` and `reduce` take `[..]`",
        (Role::Cover, true) if cell.channel.is_some() => "only a lattice's own rules can cover `[..]`",
        _ => return Ok(()),
    };
    Err(Error::new_spanned(&cell.key, message))
}

fn declaration<'a>(block: &'a Block, path: &Path) -> Option<&'a Declaration> {
    block.declarations.iter().find(|declared| path.is_ident(&declared.name))
}

fn row(block: &Block, relation: &Path, given: usize) -> Result<()> {
    let message = match declaration(block, relation) {
        Some(Declaration { name, value: Some(_), .. }) => format!("`{name}` is a lattice: write `{name}[key]`"),
        Some(Declaration { name, columns, .. }) if columns.len() != given => {
            format!("`{name}` has {} columns, but this clause gives {given}", columns.len())
        }
        _ => return Ok(()),
    };
    Err(Error::new_spanned(relation, message))
}

fn is_lattice(block: &Block, cell: &Cell) -> Result<()> {
    match declaration(block, &cell.lattice) {
        Some(Declaration { name, value: None, .. }) => {
            Err(Error::new_spanned(&cell.lattice, format!("`{name}` is a plain relation: write `{name}(…)`")))
        }
        _ => Ok(()),
    }
}

fn head_channel(block: &Block, role: Role, cell: &Cell) -> Result<()> {
    let Some(channel) = &cell.channel else { return Ok(()) };
    let lattice = text(&cell.lattice);
    if matches!(role, Role::Known | Role::Widen | Role::Reduce) {
        Err(Error::new(channel.span(), "`known`, `widen` and `reduce` apply to a whole cell, not to one channel"))
    } else if block.channels.iter().any(|(path, name)| name == channel && text(path) == lattice) {
        Ok(())
    } else {
        Err(Error::new(channel.span(), format!("no such channel; declare it with `channel {lattice}.{channel};`")))
    }
}

/// Rules into a channel that covers nothing would be ignored without a word.
fn covered(block: &Block, role: Role, cell: &Cell) -> Result<()> {
    let is_ours = cell.channel.is_some() || declaration(block, &cell.lattice).is_some() && block.includes.is_empty();
    let covers = |rule: &Rule| {
        matches!(&rule.head, Head::Cell { role: Role::Cover | Role::Define, cell: other, .. }
            if text(&other.lattice) == text(&cell.lattice) && other.channel == cell.channel)
    };
    if role != Role::Join || !is_ours || block.rules.iter().any(covers) {
        return Ok(());
    }
    let name = text(&cell.lattice);
    let message = format!(
        "no position of `{name}` is covered, so all would read as top; \
         add `cover {name}[key] <-- …;` for the positions that the rules describe in full"
    );
    Err(Error::new_spanned(&cell.lattice, message))
}

fn head_of(rule: &Rule) -> String {
    match &rule.head {
        Head::Row(path, _) | Head::Cell { cell: Cell { lattice: path, .. }, .. } => text(path),
    }
}

/// What a rule reads, and whether that has to be complete beforehand.
fn dependencies(rule: &Rule) -> impl Iterator<Item = (&Path, bool)> {
    let derives = matches!(rule.head, Head::Row(..));
    let fires = matches!(rule.head, Head::Cell { role: Role::Join | Role::Define | Role::Reduce, .. });
    rule.body.iter().filter_map(move |clause| match clause {
        Clause::Row { relation, negated, .. } => Some((relation, *negated || !derives)),
        Clause::Guard { cell, negated } => Some((&cell.lattice, *negated || !fires)),
        Clause::All { relation, .. } => Some((relation, true)),
        Clause::Each { cell, .. } => Some((&cell.lattice, false)),
        Clause::Read { timing: Timing::Earlier, .. } => None,
        Clause::Read { cell, timing, .. } => Some((&cell.lattice, *timing == Timing::Frozen || !fires)),
        _ => None,
    })
}

fn stratified(block: &Block, rule: &Rule) -> Result<()> {
    let head = head_of(rule);
    for (path, _) in dependencies(rule).filter(|(_, complete)| *complete) {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![text(path)]);
        while let Some(name) = pending.pop() {
            if reached.insert(name.clone()) {
                let writers = block.rules.iter().filter(|writer| head_of(writer) == name);
                pending.extend(writers.flat_map(dependencies).map(|(path, _)| text(path)));
            }
        }
        if reached.contains(&head) {
            let read = text(path);
            let message =
                format!("negation through a cycle: this clause needs all of `{read}`, which depends on `{head}`");
            return Err(Error::new_spanned(path, message));
        }
    }
    Ok(())
}
