//! Expands one rule into a function that grounds or derives it.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Expr, Path, Result};

use crate::check;
use crate::expand_body::{Body, Purpose, condition};
use crate::plan::Plan;
use crate::syntax::{Block, Cell, Clause, Head, Role, Rule, Stage, text};

pub fn rule(block: &Block, rule: &Rule) -> Result<TokenStream> {
    let plan = Plan::new(block, rule)?;
    let purpose = match rule.head {
        Head::Row(..) => Purpose::Derive,
        Head::Cell { role: Role::Reduce, .. } => Purpose::Reduce,
        Head::Cell { .. } => Purpose::Ground,
    };
    let mut body = Body::new(block, &plan, purpose);
    let action = match &rule.head {
        Head::Row(relation, columns) => derivation(&mut body, relation, columns),
        Head::Cell { role, cell, value } => grounding(&mut body, *role, cell, value.as_deref()),
    };
    Ok(as_data(block, &rule.name, rule.span, &body.dependencies, &body.premises(), action))
}

fn as_data(
    block: &Block,
    name: &str,
    span: Span,
    dependencies: &[TokenStream],
    premises: &[usize],
    action: TokenStream,
) -> TokenStream {
    let (framework, file, line) = (&block.framework, span.unwrap().file(), span.unwrap().line() as u32);
    quote!(#framework::__runtime::rule(#name, #file, #line, ::std::vec![#(#dependencies),*], &[#(#premises),*], #action))
}

/// One rule that runs the program, and an idle one for each further output, which keeps them all in one stage.
pub fn stage(block: &Block, Stage { name, span, program, inputs, outputs }: &Stage) -> Result<Vec<TokenStream>> {
    let framework = &block.framework;
    let runtime = quote!(#framework::__runtime);
    let (mut dependencies, mut filling) = (Vec::new(), Vec::new());
    for input in inputs {
        let Head::Row(relation, columns) = &input.head else {
            return Err(Error::new(input.span, "the head of a stage's rule is a relation of its program"));
        };
        check::body(block, input)?;
        let plan = Plan::new(block, input)?;
        let mut body = Body::new(block, &plan, Purpose::Ground);
        filling.push(body.once(quote!(__program.#relation.push((#(#columns,)*));)));
        dependencies.extend(body.dependencies);
    }
    let beside = |relation: &Path| quote!(#runtime::on_relation::<#relation>(#runtime::Timing::Open));
    let (first, others) = (&outputs[0].1, outputs[1..].iter().map(|(_, ours)| ours));
    dependencies.extend(others.clone().map(beside));
    let taken = outputs.iter().map(
        |(theirs, ours)| quote!(__scope.head::<#ours>().take(::core::mem::take(&mut __program.#theirs), __meter);),
    );
    let run = quote!(#runtime::derives::<#first>(|__scope| #runtime::step(move |__meter| {
        #[allow(unused_imports)]
        use #runtime::Untimed as _;
        if __meter.is_first() {
            let (__db, mut __program) = (__scope.database(), <#program as ::core::default::Default>::default());
            #({ #filling })*
            let __outcome = __program.run_timeout(__meter.time_left());
            if !#runtime::Outcome::has_run(__outcome)? {
                __program.run();
            }
            #(#taken)*
        }
        ::core::result::Result::Ok(())
    })));
    let idle = others.map(|ours| {
        let nothing = quote!(#runtime::derives::<#ours>(|_| #runtime::step(|_| ::core::result::Result::Ok(()))));
        as_data(block, name, *span, &[beside(first)], &[], nothing)
    });
    Ok([as_data(block, name, *span, &dependencies, &[], run)].into_iter().chain(idle).collect())
}

fn derivation(body: &mut Body, relation: &Path, columns: &[Expr]) -> TokenStream {
    let (runtime, premises) = (body.runtime.clone(), body.numbers(usize::MAX));
    let row = quote_spanned!(relation.span()=> (#(#columns,)*));
    let code = body.resumable(quote!(__meter.is_first()), quote!(__head.insert(#row, &[#(#premises),*], __meter);));
    let state = &body.state;
    quote!(#runtime::derives::<#relation>(|__scope| {
        let (__db, __head) = (__scope.database(), __scope.head::<#relation>());
        #state
        #runtime::step(move |__meter| {
            let mut __head = __head.open();
            #code
            ::core::result::Result::Ok(())
        })
    }))
}

fn grounding(body: &mut Body, role: Role, cell: &Cell, value: Option<&Expr>) -> TokenStream {
    let (runtime, plan, lattice) = (body.runtime.clone(), body.plan, &cell.lattice);
    let key = if cell.is_every() { quote!(#runtime::EVERY_KEY) } else { body.key(cell, quote!(__grounder)) };
    let channel = cell.channel.as_ref().map_or(quote!(None), |channel| {
        let name = channel.to_string();
        quote!(Some((::core::module_path!(), #name)))
    });
    let (start, push, finish) = match role {
        Role::Cover => (quote!(cover(#channel)), quote!(push(#key)), quote!(finish())),
        Role::Known => (quote!(known::<#lattice>()), quote!(push(#key, #value)), quote!(finish())),
        Role::Widen => {
            let (captured, function) = function(body, quote!(), quote!(#value));
            (quote!(widen::<#lattice, _>()), quote!(push(#key, #captured)), quote!(finish(#function)))
        }
        Role::Reduce => {
            let applied = quote!(#runtime::reduce::<#lattice>(__value, #value));
            let (captured, function) = function(body, quote!(, __value), applied);
            (quote!(reduce::<#lattice, _>()), quote!(push(#captured)), quote!(finish(#function)))
        }
        Role::Join | Role::Define => {
            let (captured, function) = firing(body, cell, value);
            let guards: Vec<_> = plan.guards.iter().map(|guard| body.source(guard, quote!(guard))).collect();
            let reads: Vec<_> = plan.reads.iter().map(|read| body.source(read.1, quote!(read))).collect();
            let guard_keys: Vec<_> = plan.guards.iter().map(|guard| body.key(guard, quote!(__grounder))).collect();
            let read_keys: Vec<_> = plan.reads.iter().map(|read| body.key(read.1, quote!(__grounder))).collect();
            let (covers, copies, premises) = (role == Role::Define, only_copies(plan, value), body.numbers(usize::MAX));
            (
                quote!(instances::<#lattice, _>(#channel, #covers, #copies, &[#(#guards),*], &[#(#reads),*])),
                quote!(push(#key, &[#(#guard_keys),*], &[#(#read_keys),*], &[#(#premises),*], #captured)),
                quote!(finish(#function)),
            )
        }
    };
    let push = quote!(__sink.#push;);
    if plan.ground.iter().any(|step| matches!(step.clause, Clause::Each { .. })) {
        let code = body.resumable(quote!(__grounder.is_first()), push);
        let state = &body.state;
        return quote!(#runtime::grounds_in_waves::<#lattice>(|__db| {
            #state
            #runtime::wave(move |__grounder| {
                let mut __sink = __grounder.#start;
                { #code }
                __sink.#finish
            })
        }));
    }
    let code = body.once(push);
    let role = match role {
        Role::Known => quote!(Known),
        Role::Widen => quote!(Widen),
        Role::Reduce => quote!(Reduce),
        Role::Join | Role::Define | Role::Cover => quote!(Deduce),
    };
    quote!(#runtime::grounds::<#lattice>(#runtime::Role::#role, |__grounder| {
        let __db = __grounder.database();
        let mut __sink = __grounder.#start;
        { #code }
        __sink.#finish
    }))
}

/// Whether the rule gives what it reads, unchanged.
fn only_copies(plan: &Plan, value: Option<&Expr>) -> bool {
    matches!((&plan.reads[..], value), ([(read, _)], Some(value)) if **read == text(value) && plan.fire.is_empty())
}

/// The pure function from the values read to the value contributed.
fn firing(body: &Body, head: &Cell, value: Option<&Expr>) -> (TokenStream, TokenStream) {
    let (runtime, plan) = (&body.runtime, body.plan);
    let (lattice, span) = (&head.lattice, value.map_or(head.lattice.span(), Spanned::span));
    let value = value.map_or(quote_spanned!(span=> true), |value| quote!(#value));
    // A variable that was read is a reference; let it stand alone as the value.
    let is_read = plan.reads.iter().any(|read| *read.0 == value.to_string());
    let value = if is_read { quote_spanned!(span=> ::core::clone::Clone::clone(#value)) } else { value };
    let contribute = quote!(#runtime::contribute::<#lattice>(&mut __result, #value););
    let conditions = plan.fire.iter().rev().fold(contribute, |rest, clause| condition(clause, rest));
    let reads = plan.reads.iter().enumerate().map(
        |(position, (variable, Cell { lattice, .. }))| quote!(let #variable = __inputs.get::<#lattice>(#position);),
    );
    function(body, quote!(, __inputs), quote!({ #(#reads)* let mut __result = None; #conditions __result }))
}

/// Returns the grounded variables that `code` needs, as a tuple, and a closure that runs it on such a tuple.
fn function(body: &Body, parameters: TokenStream, code: TokenStream) -> (TokenStream, TokenStream) {
    let variables = body.carried(body.plan.grounded.len(), &code);
    let givens = body.givens(&code);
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
