//! `points-to` and the split, through what a user's program and rules see of them.

#[path = "../examples/andersen.rs"]
#[allow(dead_code, reason = "only its rules are used")]
mod andersen;
mod common;

use std::collections::BTreeSet;
use std::fmt::Write;

use andersen::{Andersen, found};
use ascribe::analyses::points_to::{
    Effect, Fresh, Library, Locations, escaped, may_alias, may_read, may_write, points_to, possible_callees,
};
use ascribe::analyses::split::{CallStrings, reaching_store, stores_known};
use ascribe::prelude::*;
use common::{all, only, optimize, parse};

/// Pointers that move among slots of four fields and functions of one type, and never leave the module.
fn closed_program(seed: u64) -> String {
    let (mut rng, mut text) = (fastrand::Rng::with_seed(seed), String::new());
    for function in 0..3 {
        _ = writeln!(text, "@g{function} = internal global [4 x ptr] zeroinitializer");
        _ = writeln!(text, "define internal ptr @f{function}(ptr %v0, i1 %c) {{\n%v1 = alloca [4 x ptr]");
        _ = writeln!(text, "%v2 = getelementptr i8, ptr %v1, i64 {}", 8 * rng.u32(1..4));
        for next in 3..14 {
            let [a, b] = [(); 2].map(|()| {
                if rng.u32(..5) == 0 { format!("@g{}", rng.u32(..3)) } else { format!("%v{}", rng.u32(..next)) }
            });
            let (f, g) = (rng.u32(..3), rng.u32(..3));
            _ = match rng.u32(..6) {
                0 | 1 => writeln!(text, "store ptr {a}, ptr {b}\n%v{next} = select i1 %c, ptr {a}, ptr {b}"),
                2..=4 => writeln!(text, "%v{next} = load ptr, ptr {a}"),
                _ => writeln!(
                    text,
                    "%f{next} = select i1 %c, ptr @f{f}, ptr @f{g}\n%v{next} = call ptr %f{next}(ptr {a}, i1 %c)"
                ),
            };
        }
        _ = writeln!(text, "ret ptr %v{}\n}}", rng.u32(..14));
    }
    let calls = (0..3).map(|function| format!("call ptr @f{function}(ptr null, i1 %c)\n"));
    format!("{text}define void @root(i1 %c) {{\n{}ret void\n}}", calls.collect::<String>())
}

#[test]
fn it_finds_what_the_plain_program_of_ascent_does() {
    let mut pairs = 0;
    for seed in 0..40 {
        let ascribe = all().with::<Andersen>().only(["points-to", "andersen"]).unwrap();
        let analysis = ascribe.analyze(&mut parse(&closed_program(seed))).unwrap();
        let (ir, sets) = (analysis.ir(), analysis.cells::<points_to>());
        let members =
            |v: Val| sets[v].members().unwrap().iter().map(move |at| (v, at.object, at.offsets.exact().unwrap()));
        let ours: BTreeSet<_> = ir.values().flat_map(members).collect();
        assert_eq!(ours, analysis.rows::<found>().iter().copied().collect(), "seed {seed}");
        pairs += ours.len();
    }
    assert!(pairs > 4000, "{pairs}");
}

/// The analysis, and a way to find its values.
fn analyze(ascribe: &Ascribe, source: &str) -> (ascribe::Analysis, Module<'static>) {
    let mut module = parse(source);
    (ascribe.analyze(&mut module).unwrap(), module)
}

fn value((analysis, module): &(ascribe::Analysis, Module<'_>), name: &str) -> Val {
    analysis.ir().value_at(analysis.position(module, name).unwrap()).unwrap()
}

fn aliases(ascribe: &Ascribe, source: &str, one: &str, other: &str) -> bool {
    let solved = analyze(ascribe, source);
    let (sets, gone) = (solved.0.cells::<points_to>(), solved.0.cells::<escaped>());
    may_alias((&sets[value(&solved, one)], 4), (&sets[value(&solved, other)], 4), &gone[()])
}

const TWO_BLOCKS: &str = "declare ptr @ALLOCATE(i64)
    define void @f() {
      %a = call ptr @ALLOCATE(i64 4) ON_THE_CALL
      %b = call ptr @ALLOCATE(i64 4) ON_THE_CALL
      ret void
    }";

fn blocks_alias(ascribe: &Ascribe, allocator: &str, attributes: &str) -> bool {
    aliases(ascribe, &TWO_BLOCKS.replace("ALLOCATE", allocator).replace("ON_THE_CALL", attributes), "@f:%a", "@f:%b")
}

#[test]
fn the_library_needs_no_attributes_and_yields_to_nobuiltin() {
    let ascribe = only("points-to");
    assert!(!blocks_alias(&ascribe, "malloc", ""));
    assert!(blocks_alias(&ascribe, "malloc", "nobuiltin"));
    assert!(!blocks_alias(&ascribe, "_Znwm", "nobuiltin builtin"));
    let no_builtins =
        TWO_BLOCKS.replace("ALLOCATE", "malloc").replace("ON_THE_CALL", "").replace("@f()", "@f() \"no-builtins\"");
    assert!(aliases(&ascribe, &no_builtins, "@f:%a", "@f:%b"));
}

#[test]
fn a_user_extends_the_library() {
    let library = Library::default().with("pool_take", [Effect::Allocates { contents: Fresh::Unknown, size: None }]);
    assert!(blocks_alias(&only("points-to"), "pool_take", ""));
    assert!(!blocks_alias(&only("points-to").library(library), "pool_take", ""));
}

#[test]
fn a_wrapper_has_a_block_for_each_call_as_deep_as_the_policy_goes() {
    let source = "declare ptr @malloc(i64)
        define internal ptr @inner() { %p = call ptr @malloc(i64 4)  store i32 1, ptr %p  ret ptr %p }
        define internal ptr @outer() { %p = call ptr @inner()  ret ptr %p }
        define i32 @f() {
          %a = call ptr @outer()
          %b = call ptr @outer()
          store i32 2, ptr %b
          %kept = load i32, ptr %a
          ret i32 %kept
        }";
    let is_kept = |length| optimize(&all().deep(true).contexts(CallStrings(length)), source).contains("ret i32 1");
    assert_eq!([0, 1, 2].map(is_kept), [false, false, true]);
}

fn callees(ascribe: &Ascribe, source: &str) -> (Vec<String>, bool) {
    let (analysis, _) = analyze(ascribe, source);
    let (listed, is_open) = analysis.ir().calls().find_map(|call| possible_callees(&analysis, call)).unwrap();
    (listed.into_iter().map(|callee| analysis.ir().name(callee).to_owned()).collect(), is_open)
}

const NESTED_TABLES: &str = "@inner = internal global [2 x ptr] [ptr @plain, ptr @other_type]
    @outer = internal global { i32, ptr } { i32 1, ptr @inner }
    define internal void @plain() { ret void }
    define internal void @other_type(i32 %x) { ret void }
    define void @f(i64 %i) {
      %table = load ptr, ptr getelementptr (i8, ptr @outer, i64 8)
      %slot = getelementptr inbounds ptr, ptr %table, i64 %i
      %callee = load ptr, ptr %slot
      call void %callee()
      ret void
    }";

#[test]
fn a_callee_of_another_type_is_dropped_only_for_typed_calls() {
    assert_eq!(callees(&all().deep(true), NESTED_TABLES), (vec!["plain".into(), "other_type".into()], false));
    assert_eq!(callees(&all().deep(true).typed_calls(true), NESTED_TABLES), (vec!["plain".into()], false));
    assert!(!optimize(&all().deep(true).typed_calls(true), NESTED_TABLES).contains("call void %callee()"));
    assert!(optimize(&all().deep(true), NESTED_TABLES).contains("call void %callee()"));
}

#[test]
fn other_code_can_fill_a_table_that_it_sees() {
    assert!(callees(&all().deep(true), &NESTED_TABLES.replace("@outer = internal", "@outer =")).1);
}

#[test]
fn a_call_with_many_callees_is_resolved() {
    let bodies: String = (0..40).map(|n| format!("define internal i32 @f{n}(i32 %x) {{ ret i32 %x }}\n")).collect();
    let entries: Vec<_> = (0..40).map(|n| format!("ptr @f{n}")).collect();
    let source = format!(
        "{bodies}@table = internal constant [40 x ptr] [{}]
        define i32 @call(i64 %i) {{
          %slot = getelementptr inbounds ptr, ptr @table, i64 %i
          %callee = load ptr, ptr %slot
          %result = call i32 %callee(i32 7)
          ret i32 %result
        }}",
        entries.join(", ")
    );
    let returns_seven = |deep| common::function(&optimize(&all().deep(deep), &source), "call").contains("ret i32 7");
    assert_eq!([false, true].map(returns_seven), [false, true]);
}

/// Two objects, each with a method of its own, meet in one call. `CALL` reads the method from `%self`.
const TWO_RECEIVERS: &str = "@table.a = internal constant [2 x ptr] [ptr null, ptr @on_a]
    @table.b = internal constant [2 x ptr] [ptr null, ptr @on_b]
    define internal void @on_a(ptr %this) { ret void }
    define internal void @on_b(ptr %this) { ret void }
    define void @f(i1 %c, ptr %foreign) {
      %a = alloca { ptr, ptr }
      %b = alloca { ptr, ptr }
      store { ptr, ptr } { ptr @table.a, ptr @on_a }, ptr %a
      store { ptr, ptr } { ptr @table.b, ptr @on_b }, ptr %b
      %self = select i1 %c, ptr %a, ptr %b
      %any = select i1 %c, ptr %b, ptr %a
      CALL
      ret void
    }";
const BY_FIELD: &str = "%at = getelementptr i8, ptr %self, i64 8  %m = load ptr, ptr %at  call void %m(ptr %self)";
const BY_TABLE: &str = "%table = load ptr, ptr %self  %at = getelementptr i8, ptr %table, i64 8
    %m = load ptr, ptr %at  call void %m(ptr %self)";

#[test]
fn a_method_gets_only_the_objects_that_name_it() {
    let gets = |call: &str| {
        let source = TWO_RECEIVERS.replace("CALL", call);
        ["@f:%a", "@f:%b"].map(|object| aliases(&only("points-to"), &source, "@on_a:%this", object))
    };
    for call in [BY_FIELD, BY_TABLE] {
        assert_eq!(gets(call), [true, false]);
        assert_eq!(gets(&call.replace("%m(ptr %self)", "%m(ptr %any)")), [true, true]);
    }
}

#[test]
fn only_the_object_that_names_other_code_escapes() {
    let call = format!("%slot = getelementptr i8, ptr %b, i64 8  store ptr %foreign, ptr %slot  {BY_FIELD}");
    let solved = analyze(&only("points-to"), &TWO_RECEIVERS.replace("CALL", &call));
    let gone = solved.0.cells::<escaped>()[()].clone();
    assert_eq!(["@f:%a", "@f:%b"].map(|object| gone.names(value(&solved, object))), [false, true]);
}

#[test]
fn a_method_that_has_escaped_still_gets_its_own_objects() {
    let call = format!("%slot = getelementptr i8, ptr %b, i64 8  store ptr %foreign, ptr %slot  {BY_FIELD}");
    let source = TWO_RECEIVERS.replace("CALL", &call).replace("internal void @on_a", "void @on_a");
    assert!(aliases(&only("points-to"), &source, "@on_a:%this", "@f:%a"));
}

rules! {
    struct Asking;
    given ir: Ir;

    bag stored_before(Val, Val);
    /// What the call touches: read, and written.
    lattice touched(Call): (Locations, Locations);

    stored_before(load, store) <-- stores_known(load), reaching_store(load, store);
    /// The accesses say so.
    touched[c] := (read.clone(), written.clone()) <-- call(c, _, _), read = may_read[c], written = may_write[c];
}

impl AbstractAttribute for Asking {
    const NAME: &'static str = "asking";
    type Shown = touched;
}

#[test]
fn rules_can_ask_what_a_call_touches_and_which_stores_reach_a_load() {
    let source = "define internal void @copy(ptr %to, ptr %from) {
          %x = load i32, ptr %from
          store i32 %x, ptr %to
          ret void
        }
        define i32 @f(i32 %n) {
          %a = alloca i32
          %b = alloca i32
          store i32 %n, ptr %a
          store i32 0, ptr %b
          call void @copy(ptr %b, ptr %a)
          %last = load i32, ptr %b
          ret i32 %last
        }";
    let solved = analyze(&all().with::<Asking>().deep(true), source);
    let (ir, [a, b, last]) = (solved.0.ir(), ["@f:%a", "@f:%b", "@f:%last"].map(|name| value(&solved, name)));
    let (read, written) = solved.0.cells::<touched>()[ir.calls().next().unwrap()].clone();
    assert_eq!([read.names(a), read.names(b), written.names(a), written.names(b)], [true, false, false, true]);
    let stores = solved.0.rows::<stored_before>().iter().filter(|row| row.0 == last);
    assert!(stores.map(|row| ir.name(ir.function_of(row.1).unwrap())).eq(["copy"]));
}
