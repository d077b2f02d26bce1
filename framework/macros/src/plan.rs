//! Splits a rule in two: what grounding evaluates once, and what a firing evaluates on lattice values.

use std::collections::BTreeSet;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::Visit;
use syn::{Error, Expr, Ident, Pat, Result};

use crate::syntax::{Argument, Block, Cell, Clause, Head, Role, Rule, Timing, is_variable};

#[derive(Default)]
pub struct Plan<'a> {
    /// Clauses over plain relations and frozen lattices, in order.
    pub ground: Vec<Step<'a>>,
    pub guards: Vec<&'a Cell>,
    pub reads: Vec<(&'a Ident, &'a Cell)>,
    /// Conditions and bindings that depend on a read.
    pub fire: Vec<&'a Clause>,
    /// The variables that grounding binds.
    pub grounded: Vec<Ident>,
    /// The variables that only a firing binds.
    varying: Vec<Ident>,
}

pub struct Step<'a> {
    pub clause: &'a Clause,
    /// How many of the plan's grounded variables are bound before this clause.
    pub bound: usize,
}

impl<'a> Plan<'a> {
    pub fn new(block: &Block, rule: &'a Rule) -> Result<Self> {
        let fires = matches!(rule.head, Head::Cell { role: Role::Join | Role::Define, .. });
        let mut plan = Self::default();
        for clause in &rule.body {
            if let Clause::Each { cell, .. } = clause
                && !matches!(rule.head, Head::Cell { role: Role::Join, .. })
            {
                let help = "`each` belongs in a rule `lattice[key] = value`; elsewhere, read the set and use `for`";
                return Err(Error::new_spanned(&cell.lattice, help));
            }
            plan.add(block, clause, fires)?;
        }
        match &rule.head {
            Head::Row(_, columns) => columns.iter().try_for_each(|column| plan.require_grounded(block, column))?,
            Head::Cell { cell, value, .. } => {
                plan.require_grounded(block, &cell.key)?;
                value.iter().try_for_each(|value| plan.require_bound(block, value))?;
            }
        }
        Ok(plan)
    }

    fn add(&mut self, block: &Block, clause: &'a Clause, fires: bool) -> Result<()> {
        let varies = match clause {
            Clause::Guard { cell, negated } => {
                self.require_grounded(block, &cell.key)?;
                if fires && !negated {
                    self.guards.push(cell);
                    return Ok(());
                }
                false
            }
            Clause::Read { variable, cell, timing } => {
                self.require_grounded(block, &cell.key)?;
                if fires && *timing == Timing::Open {
                    self.reads.push((variable, cell));
                    return self.bind(vec![variable.clone()], true);
                }
                false
            }
            Clause::Row { arguments, negated, .. } => {
                for argument in arguments {
                    match argument {
                        Argument::Value(value) => self.require_grounded(block, value)?,
                        Argument::Variable(name) if *negated || self.varying.contains(name) => {
                            self.require_grounded(block, &syn::parse_quote!(#name))?;
                        }
                        _ => {}
                    }
                }
                false
            }
            Clause::All { .. } => false,
            Clause::Each { cell, otherwise, .. } => {
                self.require_grounded(block, &cell.key)?;
                otherwise.iter().try_for_each(|members| self.require_grounded(block, members))?;
                false
            }
            Clause::If(value) | Clause::Let { value, .. } | Clause::For { values: value, .. } => {
                self.require_bound(block, value)?;
                self.first_varying(value).is_some()
            }
        };
        if varies {
            self.fire.push(clause);
        } else {
            self.ground.push(Step { clause, bound: self.grounded.len() });
        }
        self.bind(self.introduced_by(clause), varies)
    }

    fn introduced_by(&self, clause: &Clause) -> Vec<Ident> {
        match clause {
            Clause::Row { arguments, negated: false, .. } => {
                let mut names = Vec::new();
                for argument in arguments {
                    match argument {
                        Argument::Variable(name) if !self.grounded.contains(name) && !names.contains(name) => {
                            names.push(name.clone());
                        }
                        Argument::Pattern(pattern) => names.extend(bindings(pattern)),
                        _ => {}
                    }
                }
                names
            }
            Clause::Read { variable, .. } | Clause::All { variable, .. } => vec![variable.clone()],
            Clause::Let { pattern, .. } | Clause::For { pattern, .. } | Clause::Each { pattern, .. } => {
                bindings(pattern)
            }
            _ => Vec::new(),
        }
    }

    fn bind(&mut self, names: Vec<Ident>, varies: bool) -> Result<()> {
        if let Some(name) = names.iter().find(|name| self.is_bound(name)) {
            return Err(Error::new(name.span(), format!("`{name}` is already bound in this rule; pick another name")));
        }
        if varies { &mut self.varying } else { &mut self.grounded }.extend(names);
        Ok(())
    }

    fn is_bound(&self, name: &Ident) -> bool {
        self.grounded.contains(name) || self.varying.contains(name)
    }

    fn first_varying(&self, value: &Expr) -> Option<Ident> {
        mentions(value).into_iter().find(|name| self.varying.contains(name))
    }

    /// Catches a lone unbound variable. Inside a larger expression, the compiler points at it.
    fn require_bound(&self, block: &Block, value: &Expr) -> Result<()> {
        let Expr::Path(path) = value else { return Ok(()) };
        match path.path.get_ident() {
            Some(name) if is_variable(name) && !self.is_bound(name) && block.givens.iter().all(|g| g.0 != *name) => {
                Err(Error::new(name.span(), format!("`{name}` is unbound: no earlier clause gives it a value")))
            }
            _ => Ok(()),
        }
    }

    fn require_grounded(&self, block: &Block, value: &Expr) -> Result<()> {
        let Some(name) = self.first_varying(value) else { return self.require_bound(block, value) };
        let message = format!(
            "`{name}` comes from a cell that is still being solved, so it cannot select a row or a cell; \
             take the members of a set with `each member in lattice[key]`, or read the cell as `frozen`"
        );
        Err(Error::new(name.span(), message))
    }
}

pub fn bindings(pattern: &Pat) -> Vec<Ident> {
    struct Names(Vec<Ident>);
    impl Visit<'_> for Names {
        fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
            if is_variable(&binding.ident) && !self.0.contains(&binding.ident) {
                self.0.push(binding.ident.clone());
            }
            syn::visit::visit_pat_ident(self, binding);
        }
    }
    let mut names = Names(Vec::new());
    names.visit_pat(pattern);
    names.0
}

/// Every name in `code` that could be a variable. Looking at tokens also sees into macro calls.
pub fn mentions(code: &impl ToTokens) -> BTreeSet<Ident> {
    fn scan(tokens: TokenStream, names: &mut BTreeSet<Ident>) {
        let mut dots = 0;
        for token in tokens {
            let is_dot = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '.');
            match token {
                TokenTree::Ident(name) if dots != 1 => drop(names.insert(name)),
                TokenTree::Group(group) => scan(group.stream(), names),
                _ => {}
            }
            dots = if is_dot { dots + 1 } else { 0 };
        }
    }
    let mut names = BTreeSet::new();
    scan(code.to_token_stream(), &mut names);
    names
}
