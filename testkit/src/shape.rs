//! Modules of awkward shapes, at any size.

use crate::dependent;

/// A family of modules that is large in one dimension.
///
/// Each module defines an externally visible `i32 @run(i32)` whose result depends on its argument and
/// on all of the module, so nothing is dead or constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// Internal functions, each of which calls the next.
    CallChain,
    /// Internal functions that form one strongly connected component of the call graph.
    RecursiveComponent,
    /// The blocks of one function, which keep testing one value.
    RepeatedTests,
    /// The cases of a switch in a loop.
    WideSwitch,
    /// Stores in one block, to the fields of a local and a global array.
    ManyStores,
    /// Counted loops, each inside the last.
    NestedLoops,
    /// The states of a switch in a loop, each of which sets the next.
    StateMachine,
    /// Calls of one function, each with another constant, which comes back.
    SharedReporter,
    /// Variables, each of which is set from the next.
    VariableChain,
    /// Blocks from one wrapper, each of which points to the last.
    PointerChain,
    /// Guards, each of which relates a value to the last.
    GuardChain,
}

impl Shape {
    /// The shapes that are large in their code.
    pub const ALL: [Shape; 6] = [
        Shape::CallChain,
        Shape::RecursiveComponent,
        Shape::RepeatedTests,
        Shape::WideSwitch,
        Shape::ManyStores,
        Shape::NestedLoops,
    ];

    /// The shapes that are large in how their facts depend on each other.
    pub const DEPENDENT: &[Shape] =
        &[Shape::StateMachine, Shape::SharedReporter, Shape::VariableChain, Shape::PointerChain, Shape::GuardChain];

    /// The name in reports and benchmark ids.
    pub fn name(self) -> &'static str {
        match self {
            Shape::CallChain => "call-chain",
            Shape::RecursiveComponent => "recursive-component",
            Shape::RepeatedTests => "repeated-tests",
            Shape::WideSwitch => "wide-switch",
            Shape::ManyStores => "many-stores",
            Shape::NestedLoops => "nested-loops",
            Shape::StateMachine => "state-machine",
            Shape::SharedReporter => "shared-reporter",
            Shape::VariableChain => "variable-chain",
            Shape::PointerChain => "pointer-chain",
            Shape::GuardChain => "guard-chain",
        }
    }

    /// The size at which growth is measured.
    pub fn full_size(self) -> usize {
        match self {
            Shape::CallChain | Shape::RecursiveComponent | Shape::WideSwitch | Shape::ManyStores => 30_000,
            Shape::RepeatedTests => 60_000,
            _ => 10_000,
        }
    }

    /// A module with about `size` of what the variant names. Its length is linear in `size`.
    pub fn generate(self, size: usize) -> String {
        let size = size.max(2);
        match self {
            Shape::CallChain => call_chain(size),
            Shape::RecursiveComponent => recursive_component(size),
            Shape::RepeatedTests => repeated_tests(size / 2),
            Shape::WideSwitch => wide_switch(size),
            Shape::ManyStores => many_stores(size),
            Shape::NestedLoops => nested_loops(size),
            Shape::StateMachine => dependent::state_machine(size),
            Shape::SharedReporter => dependent::shared_reporter(size),
            Shape::VariableChain => dependent::variable_chain(size),
            Shape::PointerChain => dependent::pointer_chain(size),
            Shape::GuardChain => dependent::guard_chain(size),
        }
    }
}

pub(crate) fn repeat(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

/// Facts about the pointer and the mode must travel all the way down from here, and effects back up.
const CALL_FIRST_FUNCTION: &str = "define i32 @run(i32 %x) {
  %cell = alloca i32
  store i32 %x, ptr %cell
  %odd = trunc i32 %x to i1
  %mode = select i1 %odd, i32 1, i32 3
  %result = call i32 @f0(i32 %x, i32 %mode, ptr %cell)
  ret i32 %result
}
";

fn call_chain(depth: usize) -> String {
    let last = depth - 1;
    let links = repeat(last, |i| {
        let next = i + 1;
        format!(
            "define internal i32 @f{i}(i32 %x, i32 %mode, ptr %cell) {{
  %y = add i32 %x, {next}
  %inner = call i32 @f{next}(i32 %y, i32 %mode, ptr %cell)
  %result = xor i32 %inner, %x
  ret i32 %result
}}
"
        )
    });
    format!(
        "{CALL_FIRST_FUNCTION}{links}define internal i32 @f{last}(i32 %x, i32 %mode, ptr %cell) {{
  %stored = load i32, ptr %cell
  %scaled = mul i32 %stored, %mode
  %result = add i32 %scaled, %x
  ret i32 %result
}}
"
    )
}

fn recursive_component(functions: usize) -> String {
    let ring = repeat(functions, |i| {
        // The chords defeat any visiting order that suits a plain ring.
        let (next, chord) = ((i + 1) % functions, (i * 7 + 3) % functions);
        format!(
            "define internal i32 @f{i}(i32 %x, i32 %mode, ptr %cell) {{
  %done = icmp ult i32 %x, 2
  br i1 %done, label %base, label %recurse
base:
  %stored = load i32, ptr %cell
  %scaled = mul i32 %stored, %mode
  ret i32 %scaled
recurse:
  %half = lshr i32 %x, 1
  %a = call i32 @f{next}(i32 %half, i32 %mode, ptr %cell)
  %b = call i32 @f{chord}(i32 %half, i32 %mode, ptr %cell)
  %result = add i32 %a, %b
  ret i32 %result
}}
"
        )
    });
    format!("{CALL_FIRST_FUNCTION}{ring}")
}

fn repeated_tests(tests: usize) -> String {
    let triangles = repeat(tests, |i| {
        let (next, predicate, bound) = (i + 1, ["eq", "ult", "sgt", "ne"][i % 4], i * 7919 % 100_003 + 1);
        format!(
            "  %holds{i} = icmp {predicate} i32 %x, {bound}
  br i1 %holds{i}, label %then{i}, label %test{next}
then{i}:
  %scaled{i} = mul i32 %sum{i}, 3
  %added{i} = add i32 %scaled{i}, %x
  br label %test{next}
test{next}:
  %sum{next} = phi i32 [ %sum{i}, %test{i} ], [ %added{i}, %then{i} ]
"
        )
    });
    format!("define i32 @run(i32 %x) {{\ntest0:\n  %sum0 = add i32 %x, 1\n{triangles}  ret i32 %sum{tests}\n}}\n")
}

fn wide_switch(cases: usize) -> String {
    let table = repeat(cases, |i| format!("    i32 {i}, label %case{i}\n"));
    let arms = repeat(cases, |i| format!("case{i}:\n  %sum{i} = add i32 %sum, {}\n  br label %latch\n", i * 31 + 1));
    let sums = repeat(cases, |i| format!(", [ %sum{i}, %case{i} ]"));
    let states = repeat(cases, |i| format!(", [ {}, %case{i} ]", (i * 7 + 3) % cases));
    format!(
        "define i32 @run(i32 %x) {{
entry:
  br label %head
head:
  %step = phi i32 [ 0, %entry ], [ %step.next, %latch ]
  %state = phi i32 [ %x, %entry ], [ %state.next, %latch ]
  %sum = phi i32 [ %x, %entry ], [ %sum.next, %latch ]
  switch i32 %state, label %latch [
{table}  ]
{arms}latch:
  %sum.next = phi i32 [ %sum, %head ]{sums}
  %state.next = phi i32 [ 0, %head ]{states}
  %step.next = add i32 %step, 1
  %again = icmp ult i32 %step.next, %x
  br i1 %again, label %head, label %exit
exit:
  ret i32 %sum.next
}}
"
    )
}

fn many_stores(stores: usize) -> String {
    // One field takes a quarter of the stores and loads: pairing each load with each store is quadratic.
    let fields = stores.div_ceil(4);
    let body = repeat(stores, |i| {
        let (next, array) = (i + 1, ["%local", "@global"][i % 2]);
        let field = if i % 4 == 0 { 0 } else { i / 4 };
        let value = if i % 3 == 0 { i.to_string() } else { format!("%sum{i}") };
        format!(
            "  %field{i} = getelementptr inbounds i32, ptr {array}, i64 {field}
  store i32 {value}, ptr %field{i}
  %loaded{i} = load i32, ptr %field{i}
  %sum{next} = add i32 %sum{i}, %loaded{i}
"
        )
    });
    format!(
        "@global = internal global [{fields} x i32] zeroinitializer
define i32 @run(i32 %x) {{
  %local = alloca [{fields} x i32]
  %previous = load i32, ptr @global
  %sum0 = add i32 %x, %previous
{body}  ret i32 %sum{stores}
}}
"
    )
}

fn nested_loops(depth: usize) -> String {
    let heads = repeat(depth, |outer| {
        let level = outer + 1;
        format!(
            "  br label %head{level}
head{level}:
  %i{level} = phi i32 [ 0, %head{outer} ], [ %next{level}, %latch{level} ]
  %sum{level} = phi i32 [ %sum{outer}, %head{outer} ], [ %total{level}, %latch{level} ]
"
        )
    });
    let latches = repeat(depth, |finished| {
        let level = depth - finished;
        let (inner, outer) = (level + 1, level - 1);
        let bound = if level.is_multiple_of(2) { "%x".to_owned() } else { (level % 97 + 2).to_string() };
        format!(
            "latch{level}:
  %total{level} = add i32 %total{inner}, %i{level}
  %next{level} = add i32 %i{level}, 1
  %again{level} = icmp ult i32 %next{level}, {bound}
  br i1 %again{level}, label %head{level}, label %latch{outer}
"
        )
    });
    let innermost = depth + 1;
    format!(
        "define i32 @run(i32 %x) {{
head0:
  %sum0 = add i32 %x, 1
{heads}  %total{innermost} = mul i32 %sum{depth}, 3
  br label %latch{depth}
{latches}latch0:
  ret i32 %total1
}}
"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ten_times_the_size_is_ten_times_the_lines() {
        for shape in Shape::ALL {
            let lines = |size| shape.generate(size).lines().count() as f64;
            let ratio = lines(1000) / lines(100);
            assert!((9.0..=10.5).contains(&ratio), "{}: {ratio}", shape.name());
        }
    }
}
