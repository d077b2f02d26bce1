//! Expands the clauses that bind a rule's variables.
//!
//! The code is a row of loops. Each ends where it reaches a join, by leaving its bindings there, and the next takes
//! them up with the rows or members that match.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Ident, Index, Pat, Path, Type};

use crate::plan::{Plan, bindings, mentions};
use crate::syntax::{Argument, Block, Cell, Clause, Timing};

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// All rows are finished, and so is each cell that is read here.
    Ground,
    /// Relations may still be growing.
    Derive,
    /// Cells are read as they stand between two waves.
    Reduce,
}

pub struct Body<'a> {
    block: &'a Block,
    pub plan: &'a Plan<'a>,
    purpose: Purpose,
    /// The module of the framework that generated code calls.
    pub runtime: TokenStream,
    /// What lasts from one run of a [resumable](Self::resumable) body to the next.
    pub state: TokenStream,
    /// Look-ups, hoisted out of the loops.
    setup: Vec<TokenStream>,
    /// The part of the body after each join, last first.
    continuations: Vec<TokenStream>,
    pub dependencies: Vec<TokenStream>,
    /// For each step that has a dependency, where that is.
    dependency_of: Vec<usize>,
}

impl<'a> Body<'a> {
    pub fn new(block: &'a Block, plan: &'a Plan<'a>, purpose: Purpose) -> Self {
        let framework = &block.framework;
        Self {
            block,
            plan,
            purpose,
            runtime: quote!(#framework::__runtime),
            state: TokenStream::new(),
            setup: Vec::new(),
            continuations: Vec::new(),
            dependencies: Vec::new(),
            dependency_of: vec![0; plan.ground.len()],
        }
    }

    /// Code that runs `innermost` for each binding.
    pub fn once(&mut self, innermost: TokenStream) -> TokenStream {
        self.resumable(quote!(true), innermost)
    }

    /// The same, to be run again and again for the bindings that are new.
    pub fn resumable(&mut self, is_first: TokenStream, innermost: TokenStream) -> TokenStream {
        let first = (0..self.plan.ground.len()).rev().fold(innermost, |rest, position| self.step(position, rest));
        let (setup, continuations) = (&self.setup, self.continuations.iter().rev());
        let code = quote!(#(#setup)* if #is_first { #first } #(#continuations)*);
        let givens = self.givens(&code).into_iter().map(|(name, ty)| quote!(let #name = __db.given::<#ty>();));
        let givens = quote!(#(#[allow(unused_variables)] #givens)*);
        if self.purpose == Purpose::Derive {
            // It runs too often to look them up each time.
            self.state.extend(givens);
            return code;
        }
        quote!(#givens #code)
    }

    pub fn givens(&self, code: &TokenStream) -> Vec<&'a (Ident, Type)> {
        let mentioned = mentions(code);
        self.block.givens.iter().filter(|given| mentioned.contains(&given.0)).collect()
    }

    /// Which of the first `bound` grounded variables `code` needs.
    pub fn carried(&self, bound: usize, code: &TokenStream) -> Vec<Ident> {
        let mentioned = mentions(code);
        self.plan.grounded[..bound].iter().filter(|name| mentioned.contains(name)).cloned().collect()
    }

    /// The steps that match one row or one cell, which an explanation can follow.
    fn premise_steps(&self) -> impl Iterator<Item = usize> {
        let is_premise = |clause: &Clause| match clause {
            Clause::Row { negated, .. } => !negated,
            Clause::Read { timing, .. } => *timing != Timing::Earlier,
            Clause::Guard { .. } | Clause::Each { .. } => true,
            _ => false,
        };
        (0..self.plan.ground.len()).filter(move |&position| is_premise(self.plan.ground[position].clause))
    }

    /// Which dependency each premise is.
    pub fn premises(&self) -> Vec<usize> {
        self.premise_steps().map(|position| self.dependency_of[position]).collect()
    }

    /// The variables that hold the row or the key of each premise before a step.
    pub fn numbers(&self, before: usize) -> Vec<Ident> {
        self.premise_steps().filter(|&position| position < before).map(number).collect()
    }

    /// The number of a cell's key, as `owner` knows it.
    pub fn key(&mut self, Cell { lattice, key, .. }: &Cell, owner: TokenStream) -> TokenStream {
        let keys = format_ident!("__keys{}", self.setup.len(), span = key.span());
        self.setup.push(quote!(let #keys = #owner.keys::<#lattice>();));
        quote_spanned!(key.span()=> #keys.number(#key))
    }

    /// A lattice that the firings read.
    pub fn source(&mut self, cell: &Cell, kind: TokenStream) -> TokenStream {
        let (runtime, lattice, own) = (&self.runtime, &cell.lattice, cell.channel.is_some());
        self.dependencies.push(quote!(#runtime::on_lattice::<#lattice>(#runtime::Timing::Open)));
        quote_spanned!(lattice.span()=> #runtime::#kind::<#lattice>(#own))
    }

    fn depend(&mut self, position: usize, on: TokenStream, timing: TokenStream) {
        let runtime = &self.runtime;
        self.dependency_of[position] = self.dependencies.len();
        self.dependencies.push(quote!(#runtime::#on(#runtime::Timing::#timing)));
    }

    fn step(&mut self, position: usize, rest: TokenStream) -> TokenStream {
        match self.plan.ground[position].clause {
            Clause::Row { relation, arguments, negated: false } => self.join(position, relation, arguments, rest),
            Clause::Row { relation, arguments, negated: true } => self.absence(position, relation, arguments, rest),
            Clause::Guard { cell, negated } => {
                let (key, value) = self.read(position, cell, Timing::Open);
                quote_spanned!(cell.lattice.span()=> { #key if *#value != #negated { #rest } })
            }
            Clause::Read { variable, cell, timing } => {
                let (key, value) = self.read(position, cell, *timing);
                quote!({ #key let #variable = ::core::clone::Clone::clone(#value); #rest })
            }
            Clause::All { variable, relation } => {
                self.depend(position, quote!(on_relation::<#relation>), quote!(Complete));
                quote!({ let #variable = __db.rows::<#relation>().unwrap_or_default(); #rest })
            }
            Clause::Each { pattern, cell, otherwise } => self.each(position, pattern, cell, otherwise.as_deref(), rest),
            clause @ Clause::For { .. } if self.purpose == Purpose::Derive => {
                condition(clause, quote!(__meter.tick()?; #rest))
            }
            other => condition(other, rest),
        }
    }

    /// A statement that finds the key, and the value there.
    fn read(&mut self, position: usize, cell: &Cell, timing: Timing) -> (TokenStream, TokenStream) {
        let (owner, timing) = match timing {
            Timing::Earlier => (quote!(__db), quote!(Earlier)),
            Timing::Open if self.purpose == Purpose::Reduce => (quote!(__grounder), quote!(Open)),
            Timing::Open | Timing::Frozen => (quote!(__db), quote!(Complete)),
        };
        let (lattice, own) = (&cell.lattice, cell.channel.is_some());
        self.depend(position, quote!(on_lattice::<#lattice>), timing);
        let (table, number, key) =
            (format_ident!("__table{position}"), number(position), self.key(cell, owner.clone()));
        self.setup.push(quote!(let #table = #owner.frozen::<#lattice>();));
        (quote!(let #number = #key;), quote!(#table.get(#number, #own)))
    }

    /// What a join holds of the bindings that reach it, as an expression and as a statement that takes it up again.
    fn parked(&self, position: usize, code: &TokenStream) -> (TokenStream, TokenStream) {
        let mut variables = self.carried(self.plan.ground[position].bound, code);
        variables.extend(self.numbers(position));
        (
            quote!((#(::core::clone::Clone::clone(&#variables),)*)),
            quote!(#[allow(unused_variables)] let (#(#variables,)*) = ::core::clone::Clone::clone(__bound);),
        )
    }

    fn each(
        &mut self,
        position: usize,
        pattern: &Pat,
        cell: &Cell,
        otherwise: Option<&Expr>,
        rest: TokenStream,
    ) -> TokenStream {
        let (runtime, lattice, key) = (self.runtime.clone(), &cell.lattice, self.key(cell, quote!(__grounder)));
        self.depend(position, quote!(on_lattice::<#lattice>), quote!(Open));
        let (each, number) = (format_ident!("__each{position}"), number(position));
        let (bound, unpack) = self.parked(position, &quote!(#rest #otherwise));
        let when_top = match otherwise {
            Some(members) => quote!(|__bound| { #unpack Some(::core::iter::Iterator::collect(
                ::core::iter::IntoIterator::into_iter(#members)
            )) }),
            None => quote_spanned!(lattice.span()=> #runtime::never_top::<#lattice, _>),
        };
        self.state.extend(quote!(let mut #each = #runtime::Each::<#lattice, _>::default();));
        self.continuations.push(quote!(#each.serve(__grounder, #when_top, |__bound, #number, __member| {
            #unpack
            if let #pattern = __member { #rest }
        });));
        quote!(#each.push(#key, #bound);)
    }

    fn absence(&mut self, position: usize, relation: &Path, arguments: &[Argument], rest: TokenStream) -> TokenStream {
        self.depend(position, quote!(on_relation::<#relation>), quote!(Complete));
        let known = &self.plan.grounded[..self.plan.ground[position].bound];
        let matched = match_row(relation.span(), arguments, known, quote!(return true;));
        let (source, probe) = (format_ident!("__source{position}"), self.probe(position, relation, arguments));
        let (columns, hash) = probe.unwrap_or((quote!(None), quote!(0)));
        self.setup.push(quote!(let #source = __db.source::<#relation>(#columns);));
        quote!(if !#source.candidates(#hash).any(|(_, __row)| { #matched false }) { #rest })
    }

    fn join(&mut self, position: usize, relation: &Path, arguments: &[Argument], rest: TokenStream) -> TokenStream {
        let (runtime, derives) = (self.runtime.clone(), self.purpose == Purpose::Derive);
        self.depend(position, quote!(on_relation::<#relation>), if derives { quote!(Open) } else { quote!(Complete) });
        let known = &self.plan.grounded[..self.plan.ground[position].bound];
        let matched = match_row(relation.span(), arguments, known, rest);
        let (bound, unpack) = self.parked(position, &matched);
        let (source, join) = (format_ident!("__source{position}"), format_ident!("__join{position}"));
        let (number, probe) = (number(position), self.probe(position, relation, arguments));
        let (columns, hash) = probe.clone().unwrap_or((quote!(None), quote!(0)));
        if derives {
            self.state.extend(quote!(let mut #join = __scope.join::<#relation, _>(#columns);));
            self.continuations.push(quote!(#join.advance(__meter, |__meter, __bound, #number, __row| {
                #unpack
                #matched
                ::core::result::Result::Ok(())
            })?;));
            return quote!(#join.push(#hash, #bound););
        }
        self.setup.push(quote!(let #source = __db.source::<#relation>(#columns);));
        if probe.is_none() {
            return quote!(for (#number, __row) in #source.candidates(0) { #matched });
        }
        self.setup.push(quote!(let mut #join = #runtime::Batch::default();));
        self.continuations.push(quote!(for (__bound, #number, __row) in #join.join(&#source) { #unpack #matched }));
        quote!(#join.push(#hash, #bound);)
    }

    /// The columns by which to find a clause's rows, and the hash to look up. A clause that runs once scans instead.
    fn probe(&self, position: usize, relation: &Path, arguments: &[Argument]) -> Option<(TokenStream, TokenStream)> {
        let (runtime, known) = (&self.runtime, &self.plan.grounded[..self.plan.ground[position].bound]);
        let loops = |clause: &Clause| matches!(clause, Clause::Row { .. } | Clause::For { .. } | Clause::Each { .. });
        self.plan.ground[..position].iter().find(|step| loops(step.clause))?;
        let introduced = arguments.iter().flat_map(|argument| match argument {
            Argument::Variable(name) if !known.contains(name) => vec![name.clone()],
            Argument::Pattern(pattern) => bindings(pattern),
            _ => Vec::new(),
        });
        let introduced: Vec<_> = introduced.collect();
        let values = arguments.iter().enumerate().filter_map(|(column, argument)| match argument {
            Argument::Variable(name) => Some((column, quote!(#name))),
            Argument::Value(value) => Some((column, quote!(#value))),
            Argument::Ignored | Argument::Pattern(_) => None,
        });
        let given = values.filter(|(_, value)| !mentions(value).iter().any(|name| introduced.contains(name)));
        // Constants are left to the comparison, so that more clauses share an index.
        let (varying, constant): (Vec<_>, Vec<_>) =
            given.partition(|(_, value)| mentions(value).iter().any(|name| known.contains(name)));
        let chosen = if varying.is_empty() { vec![constant.into_iter().next()?] } else { varying };
        let mask: u32 = chosen.iter().map(|(column, _)| 1 << column).sum();
        let fields = chosen.iter().map(|(column, _)| Index { index: *column as u32, span: relation.span() });
        let values = chosen.iter().map(|(_, value)| value);
        Some((
            quote!(Some((#mask, |__row| #runtime::hash(&(#(&__row.#fields,)*))))),
            quote!(#runtime::hash(&(#(&(#values),)*))),
        ))
    }
}

fn number(position: usize) -> Ident {
    format_ident!("__number{position}")
}

/// Runs `rest` if `__row` fits the arguments, with their new variables bound.
fn match_row(span: Span, arguments: &[Argument], known: &[Ident], rest: TokenStream) -> TokenStream {
    let (mut fields, mut tests, mut introduced) = (Vec::new(), Vec::new(), Vec::new());
    for (column, argument) in arguments.iter().enumerate() {
        let field = format_ident!("__column{column}", span = span);
        match argument {
            Argument::Ignored => {}
            Argument::Variable(name) if !known.contains(name) && !introduced.contains(&name) => {
                introduced.push(name);
                fields.push(quote!(#name));
                continue;
            }
            Argument::Variable(name) => tests.push(quote_spanned!(name.span()=> #field == #name)),
            Argument::Value(value) => tests.push(quote_spanned!(value.span()=> #field == (#value))),
            Argument::Pattern(pattern) => tests.push(quote!(let #pattern = #field)),
        }
        fields.push(quote!(#field));
    }
    let tested = tests.iter().rev().fold(rest, |rest, test| quote!(if #test { #rest }));
    let row = quote_spanned!(span=> (#(#fields,)*));
    quote!(let #row = ::core::clone::Clone::clone(__row); #tested)
}

pub fn condition(clause: &Clause, rest: TokenStream) -> TokenStream {
    match clause {
        Clause::If(test) => quote!(if (#test) { #rest }),
        Clause::Let { pattern, value, refutable: true } => quote!(if let #pattern = (#value) { #rest }),
        Clause::Let { pattern, value, refutable: false } => quote!({ let #pattern = #value; #rest }),
        Clause::For { pattern, values } => quote!(for #pattern in (#values) { #rest }),
        _ => unreachable!("not a condition"),
    }
}
