//! The stated limits, under caps on memory and processor time.

use std::fs::File;

use ascribe::arith::MAX_WIDTH;
use ascribe::ir::MAX_INPUT_BYTES;

use crate::session::{Outcome, Session};

/// Runs with 2 GiB of address space. The cap on time only turns a hang into a failure.
fn capped(session: &Session, arguments: &str) -> Outcome {
    session.shell(&format!(r#"ulimit -v 2097152; ulimit -t 120; exec "$0" {arguments}"#))
}

#[test]
fn an_input_past_the_limit_is_refused_unread() {
    let session = Session::new();
    File::create(session.path("huge.ll")).unwrap().set_len(8 * MAX_INPUT_BYTES).unwrap();
    capped(&session, "opt huge.ll").fails(1, "huge.ll: larger than the limit of 1024 MiB");
}

#[test]
fn an_endless_input_is_refused() {
    capped(&Session::new(), "opt /dev/zero").fails(1, "error: /dev/zero: ");
}

#[test]
fn integers_past_the_widest_are_left_alone() {
    let session = Session::new();
    let product = |width: u32| {
        session.write("wide.ll", format!("define i{width} @f() {{\n  %p = mul i{width} 3, -5\n  ret i{width} %p\n}}"));
        capped(&session, "opt -S wide.ll --threads 1")
    };
    product(MAX_WIDTH.into()).prints(" -15\n");
    product(u32::from(MAX_WIDTH) + 1).prints("3, -5");
    product(1 << 23).prints("3, -5");
    product((1 << 23) + 1).fails(1, "wide.ll:1:8: error: bitwidth for integer type out of range");
}

#[test]
fn sets_reach_their_limit_and_no_further() {
    let session = Session::new();
    let bit = |n: u32| format!("  %b{n} = select i1 %c, i32 0, i32 {}\n  %s{} = add i32 %s{n}, %b{n}\n", 3 << n, n + 1);
    let sums: String = (0..11).map(bit).collect();
    session.write("sums.ll", format!("define i32 @f(i1 %c) {{\n  %s0 = add i32 0, 0\n{sums}  ret i32 %s11\n}}"));
    let explain =
        |sum| capped(&session, &format!("explain sums.ll @f:{sum} potential-values --max-potential-values 1024"));
    explain("%s10").prints("values[@f:%s10] = {0, 3, 6,");
    explain("%s11").prints("values[@f:%s11] = any");
    for limit in [0, 1025] {
        session.run(&format!("opt sums.ll --max-potential-values {limit}")).fails(2, "not in 1..=1024");
    }
}

#[test]
fn threads_reach_their_limit_and_no_further() {
    let session = Session::new();
    session.run("opt -S sample.ll --threads 256 --strategy parallel").omits("ret i32 99");
    for threads in [0, 257] {
        session.run(&format!("opt sample.ll --threads {threads}")).fails(2, "not in 1..=256");
    }
}

#[test]
fn threads_that_cannot_start_are_reported() {
    let script = r#"ulimit -v 2097152; RUST_MIN_STACK=4000000000 exec "$0" opt sample.ll --threads 2"#;
    Session::new().shell(script).fails(1, "cannot start threads");
}

#[test]
fn nesting_that_overflows_the_parser_is_refused() {
    let session = Session::new();
    session.write("deep.ll", format!("@g = external global {}i8{}", "[1 x ".repeat(200_000), "]".repeat(200_000)));
    session.shell(r#"ulimit -s 2048; exec "$0" opt deep.ll"#).fails(1, "deep.ll: LLVM cannot read this file");
}
