//! Shapes whose facts depend on each other in long chains, or many on one.

use crate::shape::repeat;

pub fn state_machine(states: usize) -> String {
    let inputs = repeat(states, |i| format!(", [ {}, %state{i} ]", i + 1));
    let cases = repeat(states, |i| format!("    i32 {i}, label %state{i}\n"));
    let bodies = repeat(states, |i| format!("state{i}:\n  store volatile i32 %x, ptr @output\n  br label %dispatch\n"));
    format!(
        "@output = global i32 0
define i32 @run(i32 %x) {{
entry:
  br label %dispatch
dispatch:
  %state = phi i32 [ 0, %entry ]{inputs}
  switch i32 %state, label %done [
{cases}  ]
{bodies}done:
  %result = add i32 %state, %x
  ret i32 %result
}}
"
    )
}

pub fn shared_reporter(calls: usize) -> String {
    let steps = repeat(calls, |i| {
        format!("  %code{i} = call i32 @report(i32 {i})\n  %sum{} = xor i32 %sum{i}, %code{i}\n", i + 1)
    });
    format!(
        "@output = global i32 0
define internal i32 @report(i32 %code) {{
  store volatile i32 %code, ptr @output
  ret i32 %code
}}
define i32 @run(i32 %sum0) {{
{steps}  ret i32 %sum{calls}
}}
"
    )
}

pub fn variable_chain(variables: usize) -> String {
    let definitions = repeat(variables + 1, |i| format!("@cell{i} = internal global i32 {i}\n"));
    let moves = repeat(variables, |i| {
        format!("  %held{i} = load i32, ptr @cell{}\n  store i32 %held{i}, ptr @cell{i}\n", i + 1)
    });
    format!("{definitions}define i32 @run(i32 %x) {{\n{moves}  %result = add i32 %held0, %x\n  ret i32 %result\n}}\n")
}

pub fn pointer_chain(blocks: usize) -> String {
    let links = repeat(blocks, |i| format!("  %node{} = call ptr @link(ptr %node{i})\n", i + 1));
    let walk = repeat(blocks, |i| format!("  %back{} = load ptr, ptr %back{i}\n", i + 1));
    format!(
        "declare ptr @malloc(i64)
define internal ptr @link(ptr %last) {{
  %node = call ptr @malloc(i64 8)
  store ptr %last, ptr %node
  ret ptr %node
}}
define i32 @run(i32 %x) {{
  %node0 = alloca i32
  store i32 %x, ptr %node0
{links}  %back0 = getelementptr i8, ptr %node{blocks}, i64 0
{walk}  %result = load i32, ptr %back{blocks}
  ret i32 %result
}}
"
    )
}

pub fn guard_chain(guards: usize) -> String {
    let steps = repeat(guards, |i| {
        let next = i + 1;
        format!(
            "guard{i}:
  %value{next} = load volatile i32, ptr @input
  %falls{i} = icmp ult i32 %value{next}, %value{i}
  %is_below{i} = icmp ule i32 %value{i}, %value0
  %holds{i} = and i1 %falls{i}, %is_below{i}
  br i1 %holds{i}, label %guard{next}, label %done
"
        )
    });
    format!(
        "@input = global i32 0
define i32 @run(i32 %value0) {{
entry:
  br label %guard0
{steps}guard{guards}:
  ret i32 %value{guards}
done:
  ret i32 %value0
}}
"
    )
}
