//! What the author of an attribute is told, in terms of the IR.

mod common;

use ascribe::Error;
use ascribe::framework::Error as Fault;
use ascribe::prelude::*;
use common::{all, parse};

const COUNTER: &str = include_str!("../examples/counter.ll");

fn with_only<A: AbstractAttribute>() -> Ascribe {
    all().with::<A>().only([A::NAME]).unwrap()
}

/// The fault, and the whole message.
fn failure(ascribe: &Ascribe) -> (Fault, String) {
    let error = ascribe.analyze(&mut parse(COUNTER)).unwrap_err();
    let message = error.to_string();
    let Error::Solve { cause, .. } = error else { panic!("{message}") };
    (*cause, message)
}

rules! {
    struct Fickle;
    include Propagate<guess>;
    lattice guess(Val): Flat<u64>;
    /// It guesses zero where it knows nothing.
    guess[v] := if *a == Flat::Any { Flat::Just(0) } else { a.map(|a| a + 1) } <--
        binary(v, operation, x, _), if operation.op == Op::Add, a = guess[x];
}

impl ValueDomain for guess {
    fn of_int(int: &Int) -> Flat<u64> {
        int.to_u64().map_or(Flat::Any, Flat::Just)
    }
}

impl AbstractAttribute for Fickle {
    const NAME: &'static str = "fickle";
    type Shown = guess;
}

#[test]
fn checking_names_a_rule_that_is_not_monotone_with_both_inputs() {
    let (fault, message) = failure(&with_only::<Fickle>());
    assert!(matches!(fault, Fault::NotMonotone { .. }), "{message}");
    for part in ["It guesses zero", "authoring.rs:", "[0] give 1", "[any] give 0", ":%next"] {
        assert!(message.contains(part), "{part}: {message}");
    }
    assert!(with_only::<Fickle>().check(false).analyze(&mut parse(COUNTER)).is_ok());
}

rules! {
    struct Unwidened;
    include Propagate<largest>;
    lattice largest(Val): Max<u64>;
    /// It is a sum.
    largest[v] := Max(a.0.saturating_add(b.0)) <-- binary(v, operation, x, y), if operation.op == Op::Add,
        a = largest[x], b = largest[y];
}

impl ValueDomain for largest {
    fn of_int(int: &Int) -> Max<u64> {
        int.to_u64().map_or(Max::top(), Max)
    }
}

impl AbstractAttribute for Unwidened {
    const NAME: &'static str = "unwidened";
    type Shown = largest;
}

#[test]
fn a_solve_that_keeps_climbing_names_the_cell_and_the_rule() {
    let (fault, message) = failure(&with_only::<Unwidened>().check(false));
    let Fault::KeepsClimbing { rule, cell, .. } = fault else { panic!("{message}") };
    assert_eq!(cell.lattice, "largest");
    assert!([rule.text, "needs a `widen` rule", ":%"].iter().all(|part| message.contains(part)), "{message}");
}

rules! {
    struct Namesake;
    lattice live(Point): bool;
    live[p] := false <-- point(p);
}

impl AbstractAttribute for Namesake {
    const NAME: &'static str = "namesake";
    type Shown = live;
}

#[test]
fn a_lattice_may_share_its_name_with_a_built_in_one() {
    let mut module = parse(include_str!("../examples/demo.ll"));
    let analysis = all().with::<Namesake>().explanations(true).analyze(&mut module).unwrap();
    let run = analysis.position(&module, "@run").unwrap();
    let explain = |attribute| analysis.explain(&module, run, attribute).unwrap();
    assert!(explain("namesake").contains("= false"), "{}", explain("namesake"));
    assert!(explain("liveness").contains("= true"), "{}", explain("liveness"));
}

rules! {
    struct Calling;
    given ir: Ir;
    lattice calls(Func, Func): bool;
    cover calls[..];
    /// A call goes there.
    calls[ir[c].caller, callee] <-- target(c, callee, _);
}

impl AbstractAttribute for Calling {
    const NAME: &'static str = "calling";
    type Shown = calls;
}

#[test]
fn an_attribute_may_have_only_a_lattice_with_a_tuple_key() {
    let source = "declare void @leaf()\ndefine void @root() {\n  call void @leaf()\n  ret void\n}";
    let analysis = with_only::<Calling>().analyze(&mut parse(source)).unwrap();
    let [root, leaf] = ["root", "leaf"].map(|name| analysis.ir().function_named(name).unwrap());
    let cells = analysis.cells::<calls>();
    assert_eq!([*cells.get(&(root, leaf)), *cells.get(&(leaf, root))], [true, false]);
}
