//! Expands one rule into a function that grounds or derives it.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Ident, Index, Path, Result};

use crate::plan::{Plan, Step, mentions};
use crate::syntax::{Argument, Block, Cell, Clause, Head, Role, Rule, Timing};

struct Expander<'a> {
    block: &'a Block,
    plan: &'a Plan<'a>,
    /// The module of the framework that generated code calls.
    runtime: TokenStream,
    /// Whether the head is a plain relation, which may still be growing while the body reads it.
    derives: bool,
    /// Look-ups, hoisted out of the loops.
    setup: TokenStream,
    /// The part of the body after each join, last first.
    continuations: Vec<TokenStream>,
    dependencies: Vec<TokenStream>,
}

pub fn rule(block: &Block, rule: &Rule) -> Result<TokenStream> {
    let plan = Plan::new(block, rule)?;
    let framework = &block.framework;
    let runtime = quote!(#framework::__runtime);
    let mut expander = Expander {
        block,
        plan: &plan,
        runtime: runtime.clone(),
        derives: matches!(rule.head, Head::Row(..)),
        setup: TokenStream::new(),
        continuations: Vec::new(),
        dependencies: Vec::new(),
    };
    let action = match &rule.head {
        Head::Row(relation, columns) => expander.derivation(relation, columns),
        Head::Cell { role, cell, value } => expander.grounding(*role, cell, value.as_deref()),
    };
    let (name, dependencies) = (&rule.name, &expander.dependencies);
    let (file, line) = (rule.span.unwrap().file(), rule.span.unwrap().line() as u32);
    Ok(quote!(#runtime::rule(#name, #file, #line, ::std::vec![#(#dependencies),*], #action)))
}

impl Expander<'_> {
    fn derivation(&mut self, relation: &Path, columns: &[Expr]) -> TokenStream {
        let row = quote_spanned!(relation.span()=> (#(#columns,)*));
        let body = self.body(quote!(__scope.insert(__head, #row);));
        let runtime = &self.runtime;
        quote!(#runtime::derives::<#relation>(|__scope| {
            let (__db, __head) = (__scope.database(), __scope.target::<#relation>());
            #body
        }))
    }

    fn grounding(&mut self, role: Role, cell: &Cell, value: Option<&Expr>) -> TokenStream {
        let (runtime, lattice, key) = (self.runtime.clone(), &cell.lattice, self.key(cell));
        let channel = cell.channel.as_ref().map_or(quote!(None), |channel| {
            let name = channel.to_string();
            quote!(Some((::core::module_path!(), #name)))
        });
        let (start, push, finish) = match role {
            Role::Cover => (quote!(cover(#channel)), quote!(push(#key)), quote!(finish())),
            Role::Known => (quote!(known::<#lattice>()), quote!(push(#key, #value)), quote!(finish())),
            Role::Widen => {
                let (captured, function) = self.function(quote!(), quote!(#value));
                (quote!(widen::<#lattice, _>()), quote!(push(#key, #captured)), quote!(finish(#function)))
            }
            Role::Join | Role::Define => {
                let (captured, function) = self.firing(cell, value);
                let guards: Vec<_> = self.plan.guards.iter().map(|guard| self.source(guard, quote!(guard))).collect();
                let reads: Vec<_> = self.plan.reads.iter().map(|read| self.source(read.1, quote!(read))).collect();
                let guard_keys = self.plan.guards.iter().map(|guard| self.key(guard));
                let read_keys = self.plan.reads.iter().map(|read| self.key(read.1));
                let covers = role == Role::Define;
                (
                    quote!(instances::<#lattice, _>(#channel, #covers, &[#(#guards),*], &[#(#reads),*])),
                    quote!(push(#key, &[#(#guard_keys),*], &[#(#read_keys),*], #captured)),
                    quote!(finish(#function)),
                )
            }
        };
        let body = self.body(quote!(__sink.#push;));
        let role = match role {
            Role::Known => quote!(Known),
            Role::Widen => quote!(Widen),
            Role::Join | Role::Define | Role::Cover => quote!(Deduce),
        };
        quote!(#runtime::grounds::<#lattice>(#runtime::Role::#role, |__grounder| {
            let __db = __grounder.database();
            let mut __sink = __grounder.#start;
            { #body }
            __sink.#finish
        }))
    }

    /// The pure function from the values read to the value contributed.
    fn firing(&self, head: &Cell, value: Option<&Expr>) -> (TokenStream, TokenStream) {
        let runtime = &self.runtime;
        let (lattice, span) = (&head.lattice, value.map_or(head.lattice.span(), Spanned::span));
        let value = value.map_or(quote_spanned!(span=> true), |value| quote!(#value));
        // A variable that was read is a reference; let it stand alone as the value.
        let is_read = self.plan.reads.iter().any(|read| *read.0 == value.to_string());
        let value = if is_read { quote_spanned!(span=> ::core::clone::Clone::clone(#value)) } else { value };
        let contribute = quote!(#runtime::contribute::<#lattice>(&mut __result, #value););
        let conditions = self.plan.fire.iter().rev().fold(contribute, |rest, clause| condition(clause, rest));
        let reads = self.plan.reads.iter().enumerate().map(
            |(position, (variable, Cell { lattice, .. }))| quote!(let #variable = __inputs.get::<#lattice>(#position);),
        );
        self.function(quote!(, __inputs), quote!({ #(#reads)* let mut __result = None; #conditions __result }))
    }

    /// Returns the grounded variables that `code` needs, as a tuple, and a closure that runs it on such a tuple.
    fn function(&self, parameters: TokenStream, code: TokenStream) -> (TokenStream, TokenStream) {
        let variables = self.carried(self.plan.grounded.len(), &code);
        let givens = self.givens(&code);
        let share = givens.iter().map(|(name, ty)| quote!(let #name = __db.shared::<#ty>();));
        let borrow = givens.iter().map(|(name, ty)| quote!(#[allow(unused_variables)] let #name: &#ty = &#name;));
        let function = quote!({
            #(#share)*
            move |__captured #parameters| {
                #(#borrow)*
                #[allow(unused_variables)]
                let (#(#variables,)*) = ::core::clone::Clone::clone(__captured);
                #code
            }
        });
        (quote!((#(::core::clone::Clone::clone(&#variables),)*)), function)
    }

    fn givens(&self, code: &TokenStream) -> Vec<&(Ident, syn::Type)> {
        let mentioned = mentions(code);
        self.block.givens.iter().filter(|given| mentioned.contains(&given.0)).collect()
    }

    /// Which of the first `bound` grounded variables `code` needs.
    fn carried(&self, bound: usize, code: &TokenStream) -> Vec<Ident> {
        let mentioned = mentions(code);
        self.plan.grounded[..bound].iter().filter(|name| mentioned.contains(name)).cloned().collect()
    }

    fn key(&self, Cell { lattice, key, .. }: &Cell) -> TokenStream {
        let runtime = &self.runtime;
        quote_spanned!(key.span()=> #runtime::key::<#lattice>(#key))
    }

    fn source(&mut self, cell: &Cell, kind: TokenStream) -> TokenStream {
        let (runtime, lattice, own) = (&self.runtime, &cell.lattice, cell.channel.is_some());
        self.dependencies.push(quote!(#runtime::on_lattice::<#lattice>(#runtime::Timing::Open)));
        quote_spanned!(lattice.span()=> #runtime::#kind::<#lattice>(#own))
    }

    fn body(&mut self, innermost: TokenStream) -> TokenStream {
        let steps = self.plan.ground.iter().enumerate().rev();
        let first = steps.fold(innermost, |rest, (position, step)| self.step(position, step, rest));
        let (setup, continuations) = (&self.setup, self.continuations.iter().rev());
        let code = quote!(#setup #first #(#continuations)*);
        let givens = self.givens(&code).into_iter().map(|(name, ty)| quote!(let #name = __db.given::<#ty>();));
        quote!(#(#[allow(unused_variables)] #givens)* #code)
    }

    fn step(&mut self, position: usize, step: &Step, rest: TokenStream) -> TokenStream {
        match step.clause {
            Clause::Row { relation, arguments, negated } => {
                self.join(position, step.bound, relation, arguments, *negated, rest)
            }
            Clause::Guard { cell, negated } => {
                let value = self.frozen(position, cell, Timing::Frozen);
                quote_spanned!(cell.lattice.span()=> if *#value != #negated { #rest })
            }
            Clause::Read { variable, cell, timing } => {
                let value = self.frozen(position, cell, *timing);
                quote!({ let #variable = ::core::clone::Clone::clone(#value); #rest })
            }
            Clause::All { variable, relation } => {
                let runtime = &self.runtime;
                self.dependencies.push(quote!(#runtime::on_relation::<#relation>(#runtime::Timing::Complete)));
                quote!({ let #variable = __db.rows::<#relation>().unwrap_or_default(); #rest })
            }
            other => condition(other, rest),
        }
    }

    fn frozen(&mut self, position: usize, cell: &Cell, timing: Timing) -> TokenStream {
        let (runtime, lattice, key) = (&self.runtime, &cell.lattice, self.key(cell));
        let timing = if timing == Timing::Earlier { quote!(Earlier) } else { quote!(Complete) };
        self.dependencies.push(quote!(#runtime::on_lattice::<#lattice>(#runtime::Timing::#timing)));
        let (table, own) = (format_ident!("__table{position}"), cell.channel.is_some());
        self.setup.extend(quote!(let #table = __db.frozen::<#lattice>();));
        quote!(#table.get(#key, #own))
    }

    fn join(
        &mut self,
        position: usize,
        bound: usize,
        relation: &Path,
        arguments: &[Argument],
        negated: bool,
        rest: TokenStream,
    ) -> TokenStream {
        let runtime = self.runtime.clone();
        let timing = if self.derives && !negated { quote!(Open) } else { quote!(Complete) };
        self.dependencies.push(quote!(#runtime::on_relation::<#relation>(#runtime::Timing::#timing)));

        let known = &self.plan.grounded[..bound];
        let matched =
            match_row(relation.span(), arguments, known, if negated { quote!(return true;) } else { rest.clone() });
        let in_loop =
            self.plan.ground[..position].iter().any(|s| matches!(s.clause, Clause::Row { .. } | Clause::For { .. }));
        let probe = arguments.iter().enumerate().filter(|_| in_loop).find_map(|(column, argument)| match argument {
            Argument::Variable(name) if known.contains(name) => Some((column, quote!(#name))),
            Argument::Value(value) => Some((column, quote!(#value))),
            _ => None,
        });
        let (column, hash) = match &probe {
            Some((column, value)) => {
                let field = Index { index: *column as u32, span: relation.span() };
                (quote!(Some((#column, |__row| #runtime::hash(&__row.#field)))), quote!(#runtime::hash(&(#value))))
            }
            None => (quote!(None), quote!(0)),
        };
        let source = format_ident!("__source{position}");
        let variables = self.carried(bound, &matched);
        let owner = if self.derives && !negated { quote!(__scope) } else { quote!(__db) };
        self.setup.extend(quote!(let #source = #owner.source::<#relation>(#column);));

        if negated {
            quote!(if !#source.candidates(#hash).any(|__row| { #matched false }) { #rest })
        } else if self.derives {
            quote!({
                let __hash = #hash;
                #(let #variables = ::core::clone::Clone::clone(&#variables);)*
                __scope.each(#source, __hash, move |__scope, __row| {
                    #(let #variables = ::core::clone::Clone::clone(&#variables);)*
                    #matched
                });
            })
        } else if probe.is_none() {
            quote!(for __row in #source.candidates(0) { #matched })
        } else {
            let batch = format_ident!("__batch{position}");
            self.setup.extend(quote!(let mut #batch = #runtime::Batch::default();));
            self.continuations.push(quote!(for (__bound, __row) in #batch.join(#source) {
                #[allow(unused_variables)]
                let (#(#variables,)*) = ::core::clone::Clone::clone(__bound);
                #matched
            }));
            quote!(#batch.push(#hash, (#(::core::clone::Clone::clone(&#variables),)*));)
        }
    }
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

fn condition(clause: &Clause, rest: TokenStream) -> TokenStream {
    match clause {
        Clause::If(test) => quote!(if (#test) { #rest }),
        Clause::Let { pattern, value, refutable: true } => quote!(if let #pattern = (#value) { #rest }),
        Clause::Let { pattern, value, refutable: false } => quote!({ let #pattern = #value; #rest }),
        Clause::For { pattern, values } => quote!(for #pattern in (#values) { #rest }),
        _ => unreachable!("not a condition"),
    }
}
