//! Reachability between instructions and functions.

mod common;

use ascribe::analyses::Reached;
use ascribe::ir::{Func, Kind, Val};
use ascribe::{Analysis, Ascribe, Module};
use common::{all, only, parse};

struct Subject(Module<'static>, Analysis);

impl Subject {
    fn new(ascribe: &Ascribe, source: &str) -> Self {
        let mut module = parse(source);
        let analysis = ascribe.analyze(&mut module).unwrap();
        Self(module, analysis)
    }

    fn instruction(&self, name: &str) -> Val {
        self.1.ir().value_at(self.1.position(&self.0, name).unwrap()).unwrap()
    }

    fn function(&self, name: &str) -> Func {
        self.1.ir().function_named(name).unwrap()
    }

    fn reaches(&self, from: &str, to: &str) -> bool {
        self.1.reachability().after(self.instruction(from)).executes(self.instruction(to))
    }

    fn during(&self, function: &str) -> Reached {
        self.1.reachability().during(self.function(function))
    }

    fn calls(&self, caller: &str, callee: &str) -> bool {
        self.during(caller).enters(self.function(callee))
    }
}

const FLOW: &str = "
define internal i8 @shared(i8 %x) {
  %inside = add i8 %x, 1
  ret i8 %inside
}
define internal void @start(i1 %c, i8 %x) {
  %first = call i8 @shared(i8 %x)
  %never = icmp ugt i8 %x, 255
  br i1 %never, label %dead, label %fork
dead:
  %skipped = add i8 %x, 2
  br label %fork
fork:
  br i1 %c, label %loop, label %right
loop:
  %left = call i8 @shared(i8 %x)
  %again = load volatile i1, ptr @flag
  br i1 %again, label %loop, label %out
right:
  %other = call i8 @shared(i8 %x)
  %beyond = add i8 %x, 3
  br label %out
out:
  ret void
}
define void @root(i1 %c, i8 %x) {
  call void @start(i1 %c, i8 %x)
  %last = add i8 %x, 4
  call void @halt()
  %too_late = add i8 %x, 5
  ret void
}
declare void @halt() noreturn nounwind nocallback
@flag = global i1 false";

#[test]
fn control_flows_forwards_round_loops_and_through_live_code_only() {
    let flow = Subject::new(&all(), FLOW);
    assert!(flow.reaches("@start:%first", "@start:%beyond"));
    assert!(!flow.reaches("@start:%beyond", "@start:%first"));
    assert!(flow.reaches("@start:%left", "@start:%left"));
    assert!(!flow.reaches("@start:%first", "@start:%first"));
    assert!(!flow.reaches("@start:%first", "@start:%skipped"));
    assert!(!flow.reaches("@start:%first", "@root:%too_late"));
}

#[test]
fn a_callee_returns_only_to_the_call_that_entered_it() {
    let flow = Subject::new(&all(), FLOW);
    assert!(flow.reaches("@start:%left", "@shared:%inside"));
    assert!(flow.reaches("@start:%left", "@root:%last"));
    assert!(!flow.reaches("@start:%left", "@start:%beyond"));
    assert!(flow.reaches("@shared:%inside", "@start:%beyond"), "from within, any call may have entered it");

    let Kind::Call(call) = flow.1.ir()[flow.instruction("@start:%other")].kind else { panic!("not a call") };
    let during = flow.1.reachability().during(call);
    assert!(during.executes(flow.instruction("@shared:%inside")));
    assert!(!during.executes(flow.instruction("@start:%beyond")));
    assert!(!flow.during("start").executes(flow.instruction("@root:%last")));
}

const CALLS: &str = "
declare void @unknown()
declare void @leaf() nocallback
declare void @register(ptr)
define internal void @one() { ret void }
define internal void @two() { ret void }
define internal void @callback() { ret void }
define weak void @replaceable() nocallback { ret void }
define void @chooses(i1 %c) {
  %callee = select i1 %c, ptr @one, ptr @two
  call void %callee()
  ret void
}
define void @registers() { call void @register(ptr @callback) ret void }
define void @calls_unknown() { call void @unknown() ret void }
define void @calls_leaf() { call void @leaf() ret void }
define void @calls_pointer(ptr %f) { call void %f() ret void }
define void @calls_replaceable() { call void @replaceable() ret void }";

#[test]
fn resolved_calls_reach_their_targets_and_unknown_code_reaches_every_open_function() {
    let calls = Subject::new(&all(), CALLS);
    assert!(calls.calls("chooses", "one") && calls.calls("chooses", "two"));
    assert!(!calls.calls("chooses", "callback") && !calls.calls("chooses", "chooses"));
    assert!(calls.calls("calls_leaf", "leaf") && !calls.calls("calls_leaf", "callback"));
    for caller in ["calls_unknown", "calls_pointer", "calls_replaceable"] {
        assert!(calls.calls(caller, "callback") && calls.calls(caller, caller), "{caller}");
    }
}

#[test]
fn answers_stay_sound_without_the_attributes() {
    let none = all().only([""; 0]).unwrap();
    assert!(Subject::new(&none, CALLS).calls("chooses", "one"));
    assert!(Subject::new(&none, FLOW).reaches("@start:%left", "@root:%last"));
    assert!(Subject::new(&only("nounwind"), FLOW).reaches("@start:%first", "@start:%skipped"));
}

#[test]
fn exceptions_and_long_jumps_are_followed() {
    let source = "
        declare void @throw() nocallback
        declare void @longjmp(ptr) noreturn nounwind
        declare i32 @setjmp(ptr) returns_twice nounwind nocallback
        declare void @halt() noreturn nounwind nocallback
        declare i32 @personality(...)
        define internal void @throws(i8 %x) {
          %before = add i8 %x, 1
          call void @throw()
          %behind = add i8 %x, 2
          ret void
        }
        define internal void @catches(i8 %x, ptr %buffer) personality ptr @personality {
          %jumped = call i32 @setjmp(ptr %buffer)
          %landed = add i8 %x, 3
          invoke void @throws(i8 %x) to label %fine unwind label %failed
        fine:
          call void @halt()
          unreachable
        failed:
          %pad = landingpad { ptr, i32 } catch ptr null
          call void @longjmp(ptr %buffer)
          unreachable
        }
        define void @root(i8 %x, ptr %buffer) norecurse {
          call void @catches(i8 %x, ptr %buffer)
          ret void
        }";
    let subject = Subject::new(&all(), source);
    assert!(subject.reaches("@throws:%before", "@catches:%pad"));
    assert!(!subject.reaches("@throws:%behind", "@catches:%pad"));
    assert!(subject.reaches("@catches:%pad", "@catches:%landed"));
    assert!(!subject.reaches("@throws:%behind", "@catches:%landed"));
}

#[test]
fn a_long_chain_of_calls_needs_no_deep_stack() {
    const DEPTH: usize = 5000;
    let link = |n: usize| format!("define void @f{n}() {{ call void @f{}() ret void }}\n", n + 1);
    let source = (0..DEPTH).map(link).collect::<String>() + &format!("define void @f{DEPTH}() {{ ret void }}");
    let subject = Subject::new(&only("liveness").check(false), &source);
    let (reachability, ends) =
        (subject.1.reachability(), ["f0", &format!("f{DEPTH}")].map(|name| subject.function(name)));
    let query = || (reachability.during(ends[0]).enters(ends[1]), reachability.during(ends[1]).enters(ends[0]));
    let small_stack = std::thread::Builder::new().stack_size(64 << 10);
    assert_eq!(
        std::thread::scope(|scope| small_stack.spawn_scoped(scope, query).unwrap().join().unwrap()),
        (true, false)
    );
}
