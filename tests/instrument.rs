//! Run-time checks: sound facts pass them, and each kind of wrong fact is caught.

mod common;

use ascribe::analyses::effects::memory::memory;
use ascribe::analyses::effects::norecurse::may_recurse;
use ascribe::analyses::effects::noreturn::may_return;
use ascribe::analyses::effects::nounwind::may_unwind;
use ascribe::analyses::pointers::align::{Alignment, alignment};
use ascribe::analyses::pointers::captures::captured;
use ascribe::analyses::pointers::dereferenceable::{Extent, Lifetime, extent};
use ascribe::analyses::pointers::noalias::shared;
use ascribe::analyses::pointers::nonnull::{Nullness, nullness};
use ascribe::analyses::support::same_as;
use ascribe::analyses::values::nofpclass::classes;
use ascribe::arith::FloatClasses;
use ascribe::ir::{Captures, Memory, ReadWrite};
use ascribe::prelude::*;
use common::{all, command, parse, run};

fn instrumented(ascribe: &Ascribe, source: &str) -> (String, ascribe::Coverage) {
    let mut module = parse(source);
    let coverage = ascribe.instrument(&mut module).unwrap_or_else(|error| panic!("{error}"));
    (String::from_utf8(module.to_text()).unwrap(), coverage)
}

/// The program ends as it does without checks, at both levels of optimisation.
#[track_caller]
fn passes(ascribe: &Ascribe, source: &str) {
    let (checked, expected) = (instrumented(ascribe, source).0, run(source, false));
    assert!(!expected.stdout.is_empty() || expected.status.success(), "{expected:?}");
    for optimised in [false, true] {
        assert_eq!(run(&checked, optimised), expected);
    }
}

/// The program passes with the built-in attributes, and aborts with this message once `A` is added.
#[track_caller]
fn catches<A: AbstractAttribute>(source: &str, message: &str) {
    passes(&all(), source);
    let checked = instrumented(&all().with::<A>(), source).0;
    for optimised in [false, true] {
        let ended = run(&checked, optimised);
        let printed = String::from_utf8_lossy(&ended.stderr);
        assert!(printed.starts_with(&format!("ascribe: violated {message}")), "{printed}");
        assert!(!ended.status.success());
    }
}

/// An attribute with one rule, which is wrong about the function `@f`, its first parameter `x` or its result.
macro_rules! wrong {
    ($name:ident: $($rules:tt)*) => {
        rules! {
            struct $name;
            $($rules)*
        }

        impl AbstractAttribute for $name {
            const NAME: &'static str = "wrong";
            type Shown = live;
        }
    };
}

rules! {
    struct Subject;
    given ir: Ir;
    relation subject(Func, Val);
    subject(f, x) <-- parameter(f, 0, x), if ir.name(f) == "f";
}

fn identity(ty: &str, argument: &str) -> String {
    format!(
        "@bytes = global [16 x i8] zeroinitializer, align 16
        define {ty} @f({ty} noundef %x, {ty} noundef %y) {{
          ret {ty} %y
        }}
        define i32 @main() {{
          call {ty} @f({ty} {argument}, {ty} zeroinitializer)
          ret i32 0
        }}"
    )
}

#[test]
fn a_value_outside_its_set_is_caught() {
    wrong!(Few: given options: Options;
        known values[x] = PotentialValues::of_numbers(options, [1, 3].map(|n| Int::new(32, n))) <-- subject(_, x););
    catches::<Few>(&identity("i32", "-2"), "potential-values at @f:%x: {1, 3}, but the value is -2\n");
    passes(&all().with::<Few>(), &identity("i32", "3"));
}

#[test]
fn a_value_outside_its_range_is_caught() {
    wrong!(Small: given ir: Ir;
        known range[x] = Range::wrapped(&Int::new(w, 10), &Int::new(w, 100)) <-- subject(_, x), if let Some(w) = ir[x].ty.width(););
    for (ty, outside) in [("i8", "9"), ("i8", "100"), ("i65", "18446744073709551626"), ("i200", "-1")] {
        catches::<Small>(&identity(ty, outside), "range at @f:%x");
    }
    for inside in ["10", "99"] {
        passes(&all().with::<Small>(), &identity("i65", inside));
    }
}

#[test]
fn a_wrong_known_bit_is_caught() {
    wrong!(Even: known range[x] = Range::hull(&[Int::new(32, 2), Int::new(32, 400)]) <-- subject(_, x););
    catches::<Even>(&identity("i32", "7"), "range at @f:%x");
    passes(&all().with::<Even>(), &identity("i32", "16"));
}

#[test]
fn a_null_pointer_is_caught() {
    wrong!(NeverNull: known nullness[x] = Nullness::NONNULL <-- subject(_, x););
    catches::<NeverNull>(&identity("ptr", "null"), "nonnull at @f:%x: nonnull, but the value is 0x0\n");
}

#[test]
fn a_misaligned_pointer_is_caught() {
    wrong!(Aligned: known alignment[x] = Alignment::new(3) <-- subject(_, x););
    let at = |offset| identity("ptr", &format!("getelementptr (i8, ptr @bytes, i64 {offset})"));
    catches::<Aligned>(&at(4), "align at @f:%x: align 8, but the value is 0x");
    passes(&all().with::<Aligned>(), &at(8));
}

#[test]
fn a_float_of_an_excluded_class_is_caught() {
    wrong!(Positive: known classes[x] = FloatClasses::PNORM <-- subject(_, x););
    catches::<Positive>(&identity("double", "-1.5"), "nofpclass at @f:%x: pnorm, but the value is -1.5\n");
    catches::<Positive>(&identity("float", "0.0"), "nofpclass at @f:%x: pnorm, but the value is 0\n");
    passes(&all().with::<Positive>(), &identity("float", "1.5"));
}

#[test]
fn a_parameter_that_is_not_returned_is_caught() {
    wrong!(Echo: given ir: Ir; known same_as[ir[f].returned] = Flat::Just(x) <-- subject(f, x););
    let either = "%small = icmp ult i32 %x, 3\n%z = select i1 %small, i32 %x, i32 %y\nret i32 %z";
    let source = identity("i32", "5").replace("ret i32 %y", either);
    catches::<Echo>(&source, "returned at @f:ret: the same as the parameter, but the value is 0\n");
}

const BRANCHING: &str = "
    define i32 @f(i32 %x) {
    entry:
      switch i32 %x, label %join [ i32 1, label %one
                                   i32 2, label %two ]
    one:
      br label %join
    two:
      br label %join
    join:
      ret i32 0
    }
    define i32 @main() {
      %r = call i32 @f(i32 ARGUMENT)
      ret i32 %r
    }";

#[test]
fn entering_a_dead_block_is_caught() {
    wrong!(NoCases: known live[to] = false <-- taken_if(to, _, _, case, _), if case.is_one(););
    catches::<NoCases>(&BRANCHING.replace("ARGUMENT", "1"), "liveness at @f:%entry: some successors are never taken");
    passes(&all().with::<NoCases>(), &BRANCHING.replace("ARGUMENT", "2"));
    wrong!(NoDefault: known live[to] = false <-- taken_otherwise(to, _, _, _););
    catches::<NoDefault>(&BRANCHING.replace("ARGUMENT", "3"), "liveness at @f:%entry: some successors are never taken");
    passes(&all().with::<NoDefault>(), &BRANCHING.replace("ARGUMENT", "1"));
    wrong!(Uncalled: given ir: Ir; known live[ir[f].entry] = false <-- subject(f, _););
    catches::<Uncalled>(&BRANCHING.replace("ARGUMENT", "3"), "liveness at @f:%entry: never entered\n");
}

#[test]
fn returning_from_a_noreturn_function_is_caught() {
    wrong!(Endless: known may_return[f] = false <-- subject(f, _););
    catches::<Endless>(&identity("i32", "1"), "noreturn at @f: never returns\n");
}

#[test]
fn recursion_is_caught() {
    wrong!(Flatly: known may_recurse[f] = false <-- subject(f, _););
    let source = "
        define void @f(i32 %x) {
          %stop = icmp eq i32 %x, 0
          br i1 %stop, label %done, label %again
        again:
          call void @g(i32 %x)
          br label %done
        done:
          ret void
        }
        define void @g(i32 %x) {
          %less = sub i32 %x, 1
          call void @f(i32 %less)
          ret void
        }
        define i32 @main() {
          call void @f(i32 1)
          ret i32 0
        }";
    catches::<Flatly>(source, "norecurse at @f: not entered while it runs\n");
}

#[test]
fn entering_again_after_longjmp_is_no_recursion() {
    let source = "
        @buffer = internal global [64 x i64] zeroinitializer, align 16
        @rounds = global i32 0
        declare i32 @_setjmp(ptr) returns_twice nounwind nocallback
        declare void @longjmp(ptr, i32) noreturn nounwind nocallback
        define internal void @leap() {
          call void @longjmp(ptr @buffer, i32 1)
          unreachable
        }
        define i32 @main() {
          call i32 @_setjmp(ptr @buffer)
          %before = atomicrmw add ptr @rounds, i32 1 monotonic
          %enough = icmp eq i32 %before, 3
          br i1 %enough, label %done, label %again
        again:
          call void @leap()
          unreachable
        done:
          ret i32 0
        }";
    assert!(instrumented(&all(), source).0.contains("norecurse at @leap"));
    passes(&all(), source);
}

/// Ends the thread, and with it the program, by unwinding its stack.
const UNWINDING: &str = "
    declare void @pthread_exit(ptr)
    declare i32 @puts(ptr)
    declare i32 @__gcc_personality_v0(...)
    @text = constant [3 x i8] c\"hi\\00\"
    define i32 @main() {
      call void @f(i32 2)
      ret i32 1
    }";

#[test]
fn unwinding_is_caught() {
    wrong!(Calm: known may_unwind[f] = false <-- subject(f, _););
    let through_a_call = "
        define void @f(i32 %x) {
        entry:
          br label %loop
        loop:
          %left = phi i32 [ %x, %entry ], [ %less, %loop ]
          %printed = call i32 @puts(ptr @text)
          %less = sub i32 %left, 1
          call i32 @puts(ptr @text)
          %more = icmp ne i32 %less, 0
          br i1 %more, label %loop, label %done
        done:
          %last = phi i32 [ %printed, %loop ]
          call void @pthread_exit(ptr null)
          ret void
        }";
    let by_resuming = "
        define void @f(i32 %x) personality ptr @__gcc_personality_v0 {
          invoke void @pthread_exit(ptr null) to label %done unwind label %pad
        pad:
          %exception = landingpad { ptr, i32 } cleanup
          resume { ptr, i32 } %exception
        done:
          ret void
        }";
    for body in [through_a_call, by_resuming] {
        catches::<Calm>(&format!("{UNWINDING}{body}"), "nounwind at @f: no exception leaves it\n");
    }
}

#[test]
fn poison_is_not_checked() {
    // The sum is never negative, unless it is poison. Here it is, and its bits are those of a negative number.
    let source = "
        @sink = global i8 0
        define void @f(i8 noundef %x) {
          %low = and i8 %x, 127
          %sum = add nsw i8 %low, 100
          store i8 %sum, ptr @sink
          ret void
        }
        define i32 @main() {
          call void @f(i8 127)
          ret i32 0
        }";
    let (text, coverage) = instrumented(&all(), source);
    assert!(text.contains("range at @f:%%low") && !text.contains("at @f:%%sum"), "{text}");
    assert_eq!(coverage.unchecked, 1);
    passes(&all(), source);
}

#[test]
fn a_value_is_checked_where_poison_would_be_undefined() {
    wrong!(Small: known range[x] = Range::wrapped(&Int::new(32, 10), &Int::new(32, 100)) <-- subject(_, x););
    let source = "
        define i32 @f(i32 %x) {
          %odd = or i32 %x, 1
          %quotient = udiv i32 0, %odd
          ret i32 0
        }
        define i32 @main() {
          %r = call i32 @f(i32 -1)
          ret i32 %r
        }";
    catches::<Small>(source, "range at @f:%");
    passes(&all().with::<Small>(), &source.replace("udiv", "add"));
}

#[test]
fn a_users_attribute_joins_in() {
    rules! {
        struct Thirds;
        include Propagate<residue>;
        lattice residue(Val): Flat<i64>;
        // Wrong for a sum that wraps.
        residue[v] := a.zip(b, |a, b| (a + b) % 3) <-- binary(v, operation, x, y), if operation.op == Op::Add,
            a = residue[x], b = residue[y];
    }
    impl ValueDomain for residue {
        fn of_int(int: &Int) -> Flat<i64> {
            int.to_i64().map_or(Flat::Any, |int| Flat::Just(int.rem_euclid(3)))
        }
    }
    impl AbstractAttribute for Thirds {
        const NAME: &'static str = "thirds";
        type Shown = residue;

        fn checks(_: &Facts, checks: &mut Checks<'_>) {
            checks.values::<residue>(|residue, _| Some(Term::value().modulo(3).equals(*residue.just()?)));
        }
    }
    let sum = |operands| format!("define i32 @main() {{\n%sum = add i8 {operands}\nret i32 0\n}}");
    passes(&all().with::<Thirds>(), &sum("-100, 2"));
    catches::<Thirds>(&sum("100, 100"), "thirds at @main:%sum: 2, but the value is -56\n");
}

#[test]
fn random_programs_pass() {
    for seed in 0..4 {
        passes(&all(), &ascribe_testkit::random_program_without_exceptions(seed));
    }
}

#[test]
fn calls_that_must_stay_last_and_funclets_are_left_alone() {
    let source = "
        declare i32 @__CxxFrameHandler3(...)
        declare void @work(i32)
        define internal i32 @inner(i32 %x) {
          ret i32 4
        }
        define i32 @outer(i32 %x) {
          %r = musttail call i32 @inner(i32 1)
          ret i32 %r
        }
        define void @guarded(i32 noundef %x) personality ptr @__CxxFrameHandler3 {
          invoke void @work(i32 1) to label %done unwind label %cleanup
        cleanup:
          %pad = cleanuppad within none []
          %low = and i32 %x, 3
          call void @work(i32 %low) [ \"funclet\"(token %pad) ]
          cleanupret from %pad unwind to caller
        done:
          ret void
        }";
    let (text, coverage) = instrumented(&all(), source);
    assert!(!common::function(&text, "guarded").contains("@ascribe."));
    assert!(common::function(&text, "inner").contains("@ascribe.check"));
    assert!(coverage.checked > 0 && coverage.unchecked > 0);
}

#[test]
fn the_command_counts_facts_and_the_program_counts_those_reached() {
    let directory = tempfile::tempdir().unwrap();
    let (input, output) = (directory.path().join("in.ll"), directory.path().join("out.ll"));
    let source = "
        define i32 @main(i32 noundef %count) {
          %low = and i32 %count, 3
          %many = icmp sgt i32 %count, 50
          br i1 %many, label %rare, label %done
        rare:
          %high = lshr i32 %low, 1
          br label %done
        done:
          ret i32 0
        }";
    std::fs::write(&input, source).unwrap();
    let ran = command().arg("instrument").arg(&input).arg("-o").arg(&output).args(["--only", "range,noundef"]).output();
    assert_eq!(String::from_utf8(ran.unwrap().stderr).unwrap(), "3 facts checked, 0 unchecked\n");

    let checked = std::fs::read_to_string(output).unwrap();
    let (program, _directory) = common::link(&checked, false);
    let reported = std::process::Command::new(program).env("ASCRIBE_REPORT", "1").output().unwrap();
    assert_eq!(String::from_utf8(reported.stderr).unwrap(), "ascribe: reached 2 of 3 checks\n");
    // Checks can be added twice.
    passes(&all(), &checked);
}

/// `@f` writes through both its pointers, which are one, keeps the first, and writes a variable.
const CARELESS: &str = "@kept = global ptr null
    define internal void @f(ptr %x, ptr %y) noinline {
      store i32 1, ptr %y
      store i32 2, ptr %x
      ret void
    }
    define i32 @main() {
      %slot = alloca i32
      call void @f(ptr %slot, ptr OTHER)
      ret i32 0
    }";

fn careless(other: &str, more: &str) -> String {
    CARELESS.replace("OTHER", other).replace("ret void", &format!("{more}\nret void"))
}

#[test]
fn a_wrong_memory_effect_is_caught() {
    wrong!(OnlyArguments: known memory[f] = Memory::ARGUMENT <-- subject(f, _););
    catches::<OnlyArguments>(&careless("%slot", "store i8 1, ptr @kept"), "memory at @f");
    wrong!(OnlyReads: known memory[f] = Memory::all().only(ReadWrite::READ) <-- subject(f, _););
    catches::<OnlyReads>(&careless("%slot", ""), "memory at @f");
}

#[test]
fn a_wrong_capture_is_caught() {
    wrong!(NotCaptured: known captured[x] = Captures::empty() <-- subject(_, x););
    catches::<NotCaptured>(&careless("@kept", "store ptr %x, ptr @kept"), "captures at @f:%x");
}

#[test]
fn a_wrong_noalias_is_caught() {
    wrong!(Alone: known shared[x] = false <-- subject(_, x););
    catches::<Alone>(&careless("%slot", ""), "noalias at @f:%x");
}

#[test]
fn a_wrong_extent_is_caught() {
    wrong!(Larger: known extent[x] = Extent::new(8, false, Lifetime::Heap) <-- subject(_, x););
    catches::<Larger>(&careless("%slot", ""), "dereferenceable at @f:%x");

    wrong!(Lasting: known extent[x] = Extent::new(4, false, Lifetime::Frame) <-- subject(_, x););
    let freeing = careless("@kept", "call void @free(ptr %x)").replace("alloca i32", "call ptr @malloc(i64 4)");
    catches::<Lasting>(
        &format!("declare ptr @malloc(i64)\ndeclare void @free(ptr)\n{freeing}"),
        "dereferenceable at @f:%x",
    );
}
