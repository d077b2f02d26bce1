//! Dense analyses, by which calls of `@mark` may lie before or after each call of `@probe`.

use ascribe::analyses::dataflow::*;
use ascribe::framework::lattice::update;
use ascribe::ir::Edge;
use ascribe::prelude::*;

use crate::common::{all, parse};

/// The constant that an instruction passes to the function with this name.
fn passed(ir: &Ir, instruction: Val, name: &str) -> Option<u32> {
    let Kind::Call(call) = ir[instruction].kind else { return None };
    ir[call].callee.filter(|&callee| ir.name(callee) == name)?;
    Some(ir.integer(ir.arguments(call)[0])?.to_u64()? as u32)
}

macro_rules! marks {
    ($block:ident, $lattice:ident, $kind:ident) => {
        rules! {
            struct $block;
            include $kind<$lattice>;
            lattice $lattice(Val): BitSet<u32>;
        }

        impl Dense for $lattice {
            fn transfer(ir: &Ir, instruction: Val, state: &BitSet<u32>) -> BitSet<u32> {
                passed(ir, instruction, "mark").map_or(state.clone(), |mark| state.with(mark))
            }

            fn boundary(_: &Ir, _: Func) -> BitSet<u32> {
                BitSet::from_iter([0])
            }
        }

        impl AbstractAttribute for $block {
            const NAME: &'static str = "marks";
            type Shown = $lattice;
        }
    };
}
marks!(Earlier, earlier_marks, Forward);
marks!(Later, later_marks, Backward);
marks!(AllEarlier, all_earlier_marks, ForwardAcrossCalls);
marks!(AllLater, all_later_marks, BackwardAcrossCalls);

const DECLARATIONS: &str = "
declare void @mark(i32) nounwind
declare void @probe(i32) nounwind
declare void @throw()
declare void @exit() noreturn nounwind
declare i32 @setjmp() returns_twice nounwind
declare i32 @personality(...)";

/// The state at each probe, in the module's order.
fn states<A: AbstractAttribute<Shown: Dense>>(source: &str) -> Vec<String> {
    let analysis = all().with::<A>().analyze(&mut parse(&format!("{source}{DECLARATIONS}"))).unwrap();
    let (ir, cells) = (analysis.ir(), analysis.cells::<A::Shown>());
    let probes = ir.values().filter(|&value| passed(ir, value, "probe").is_some());
    probes.map(|probe| format!("{:?}", cells[probe])).collect()
}

#[test]
fn states_go_round_loops_and_not_through_dead_code() {
    let source = "
    define void @f(i1 %c) {
      call void @mark(i32 1)
      br label %loop
    loop:
      call void @probe(i32 0)
      call void @mark(i32 2)
      br i1 %c, label %loop, label %test
    test:
      br i1 false, label %dead, label %done
    dead:
      call void @mark(i32 3)
      br label %done
    done:
      call void @probe(i32 0)
      call void @mark(i32 4)
      ret void
    }";
    assert_eq!(states::<Earlier>(source), ["{0, 1, 2}", "{0, 1, 2}"]);
    assert_eq!(states::<Later>(source), ["{0, 2, 4}", "{0, 4}"]);
}

#[test]
fn states_cross_calls_only_if_asked_to() {
    let source = "
    define internal void @inner() {
      call void @probe(i32 0)
      call void @mark(i32 2)
      ret void
    }
    define weak void @replaceable() {
      call void @mark(i32 9)
      ret void
    }
    define void @outer() {
      call void @probe(i32 0)
      call void @mark(i32 1)
      call void @inner()
      call void @replaceable()
      call void @mark(i32 3)
      call void @probe(i32 0)
      ret void
    }";
    assert_eq!(states::<Earlier>(source), ["{0}", "{0}", "{0, 1, 3}"]);
    assert_eq!(states::<AllEarlier>(source), ["{0, 1}", "{0}", "{0, 1, 2, 3}"]);
    assert_eq!(states::<Later>(source), ["{0, 2}", "{0, 1, 3}", "{0}"]);
    assert_eq!(states::<AllLater>(source), ["{0, 2, 3}", "{0, 1, 2, 3}", "{0}"]);
}

#[test]
fn an_exception_carries_the_state_of_where_it_is_thrown() {
    let source = "
    define internal void @inner() {
      call void @mark(i32 1)
      call void @probe(i32 0)
      call void @throw()
      call void @mark(i32 2)
      call void @probe(i32 0)
      ret void
    }
    define void @outer() personality ptr @personality {
      invoke void @inner() to label %done unwind label %caught
    done:
      ret void
    caught:
      %pad = landingpad { ptr, i32 } catch ptr null
      call void @probe(i32 0)
      call void @mark(i32 3)
      ret void
    }";
    assert_eq!(states::<AllEarlier>(source), ["{0, 1}", "{0, 1, 2}", "{0, 1}"]);
    assert_eq!(states::<AllLater>(source), ["{0, 2, 3}", "{0}", "{0, 3}"]);
}

#[test]
fn what_runs_before_a_dead_end_counts_going_backward() {
    let source = "
    define internal void @fatal() {
      call void @mark(i32 2)
      call void @exit()
      unreachable
    }
    define void @f() {
      call void @probe(i32 0)
      call void @mark(i32 1)
      call void @fatal()
      call void @mark(i32 3)
      ret void
    }";
    assert_eq!(states::<Later>(source), ["{0, 1}"], "nothing states that the call does not unwind");
    assert_eq!(states::<AllLater>(source), ["{1, 2}"]);
}

#[test]
fn setjmp_may_return_again_from_any_later_call() {
    let source = "
    define void @f() {
      %again = call i32 @setjmp()
      call void @probe(i32 0)
      call void @mark(i32 1)
      ret void
    }";
    assert_eq!(states::<Earlier>(source), ["{0, 1}"]);
    assert_eq!(states::<Earlier>(&source.replace("call i32 @setjmp()", "add i32 0, 0")), ["{0}"]);
}

/// At most so many marks have been passed.
#[derive(Clone, Debug, PartialEq)]
struct Count(u32);

impl Lattice for Count {
    fn bottom() -> Self {
        Self(0)
    }

    fn top() -> Self {
        Self(u32::MAX)
    }

    fn join(&mut self, other: &Self) -> bool {
        update(self, Self(self.0.max(other.0)))
    }

    fn meet(&mut self, other: &Self) -> bool {
        update(self, Self(self.0.min(other.0)))
    }
}

impl Widen for Count {
    type Thresholds = u32;

    fn round_up(&mut self, &limit: &u32) {
        self.0 = if self.0 > limit { u32::MAX } else { self.0 };
    }
}

rules! {
    struct Counting;
    include ForwardAcrossCalls<count>;
    lattice count(Val): Count;
    widen count[i] = 10 <-- widening_point(i);
}

impl Dense for count {
    fn transfer(ir: &Ir, instruction: Val, state: &Count) -> Count {
        Count(state.0.saturating_add(passed(ir, instruction, "mark").unwrap_or(0)))
    }

    fn boundary(_: &Ir, _: Func) -> Count {
        Count(0)
    }

    /// Stands for a condition: the way out of a loop is taken only below a hundred.
    fn edge(ir: &Ir, edge: Edge, state: Count) -> Count {
        let is_exit = ir[ir[edge].from].edges().any(|other| other != edge && ir.is_retreating(other));
        if is_exit { state.met(&Count(99)) } else { state }
    }
}

impl AbstractAttribute for Counting {
    const NAME: &'static str = "counting";
    type Shown = count;
}

#[test]
fn loops_and_recursion_are_widened_and_edges_refine() {
    let source = "
    define void @looping(i1 %c) {
      call void @mark(i32 20)
      call void @probe(i32 0)
      br label %loop
    loop:
      call void @mark(i32 1)
      call void @probe(i32 0)
      br i1 %c, label %loop, label %done
    done:
      call void @probe(i32 0)
      ret void
    }
    define void @recursive(i1 %c) {
      br i1 %c, label %again, label %done
    again:
      call void @recursive(i1 %c)
      call void @mark(i32 1)
      br label %done
    done:
      call void @probe(i32 0)
      ret void
    }";
    assert_eq!(states::<Counting>(source), ["Count(20)", "Count(4294967295)", "Count(99)", "Count(4294967295)"]);
}
