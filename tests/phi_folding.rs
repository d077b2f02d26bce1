//! Phi folding, on its own.

mod common;

use ascribe::Ascribe;
use common::{check, only, optimize};

fn careful() -> Ascribe {
    only("phi-folding")
}

fn eager() -> Ascribe {
    careful().eager_phi_folding(true)
}

/// `%left` and `%right` join in a block that runs `body` and returns its `%r`.
fn diamond(body: &str) -> String {
    format!(
        "declare void @work()
define i32 @f(i1 %c, i1 %d, i32 %x, i32 %y, i64 %wide) {{
entry:
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  {body}
  ret i32 %r
out:
  ret i32 0
}}"
    )
}

/// A [`diamond`] whose `%left` may also skip the join, so that its edge is critical.
fn critical(body: &str) -> String {
    diamond(body).replace("left:\n  br label %join", "left:\n  br i1 %d, label %join, label %out")
}

/// The instructions of `%entry`, `%left`, `%right` and `%join` afterwards, without terminators and result names.
fn blocks(ascribe: &Ascribe, source: &str) -> [String; 4] {
    let output = optimize(ascribe, source);
    ["entry", "left", "right", "join"].map(|label| {
        let lines = output.split_once(&format!("\n{label}:")).unwrap().1.lines().skip(1);
        lines
            .take_while(|line| !line.is_empty())
            .filter_map(|line| Some(line.split_once(" = ")?.1))
            .collect::<Vec<_>>()
            .join("; ")
    })
}

#[track_caller]
fn is_left_alone(ascribe: &Ascribe, source: &str) {
    assert_eq!(optimize(ascribe, source).into_bytes(), common::parse(source).to_text());
}

const PHI: &str = "%k = phi i32 [5, %left], [9, %right]";
const MERGED: &str = "phi i32 [ %0, %left ], [ %1, %right ]";

#[test]
fn moves_an_operation_into_the_arms_of_a_diamond() {
    let source = diamond(&format!("{PHI}\n%r = sub nsw i32 %k, %x"));
    assert_eq!(blocks(&careful(), &source), ["", "sub nsw i32 5, %x", "sub nsw i32 9, %x", MERGED]);
}

#[test]
fn only_eagerly_before_a_conditional_branch() {
    let source = critical(&format!("{PHI}\n%r = mul i32 %x, %k"));
    is_left_alone(&careful(), &source);
    assert_eq!(blocks(&eager(), &source), ["", "mul i32 %x, 5", "mul i32 %x, 9", MERGED]);
}

#[test]
fn a_critical_edge_is_fine_where_the_operation_folds_away() {
    let source =
        critical("%a = phi i32 [3, %left], [%x, %right]\n%b = phi i32 [%y, %right], [1, %left]\n%r = sub i32 %a, %b");
    assert_eq!(blocks(&careful(), &source), ["", "", "sub i32 %x, %y", "phi i32 [ 2, %left ], [ %0, %right ]"]);
    let source = critical("%k = phi i32 [0, %left], [-1, %right]\n%r = or i32 %x, %k");
    assert_eq!(blocks(&careful(), &source), ["", "", "", "phi i32 [ %x, %left ], [ -1, %right ]"]);
}

#[test]
fn at_most_one_input_is_not_constant() {
    let source = |left| diamond(&format!("%k = phi i32 [{left}, %left], [%y, %right]\n%r = shl i32 %x, %k"));
    assert_eq!(blocks(&careful(), &source("2")), ["", "shl i32 %x, 2", "shl i32 %x, %y", MERGED]);
    is_left_alone(&eager(), &source("%x"));
}

#[test]
fn a_phi_with_other_uses_stays() {
    is_left_alone(&eager(), &diamond(&format!("{PHI}\n%a = add i32 %x, %k\n%r = mul i32 %a, %k")));
}

#[test]
fn chains_fold() {
    let source = diamond(&format!("{PHI}\n%a = add i32 %k, 1\n%r = mul i32 %a, %x"));
    assert_eq!(blocks(&careful(), &source), ["", "mul i32 6, %x", "mul i32 10, %x", MERGED]);
    let source =
        diamond(&format!("{PHI}\n%n = phi i32 [1, %left], [2, %right]\n%a = xor i32 %x, %k\n%r = shl i32 %a, %n"));
    assert_eq!(blocks(&careful(), &source)[1..3], ["xor i32 %x, 5; shl i32 %0, 1", "xor i32 %x, 9; shl i32 %2, 2"]);
}

#[test]
fn the_other_operand_is_hoisted_where_no_path_pays_for_it() {
    let body = format!("{PHI}\n%v = trunc i64 %wide to i32\n%r = and i32 %v, %k");
    let hoisted = ["trunc i64 %wide to i32", "and i32 %v, 5", "and i32 %v, 9", MERGED];
    assert_eq!(blocks(&careful(), &diamond(&body)), hoisted);
    assert_eq!(blocks(&eager(), &critical(&body)), hoisted);

    let side_exit =
        diamond(&body).replace("label %right\n", "label %fork\nfork:\n  br i1 %d, label %right, label %out\n");
    let copied = ["", "trunc i64 %wide to i32; and i32 %0, 5", "trunc i64 %wide to i32; and i32 %2, 9"];
    assert_eq!(blocks(&careful(), &side_exit)[..3], copied);
}

#[test]
fn loads_and_divisions_are_not_hoisted() {
    for operand in ["load i32, ptr inttoptr (i64 8 to ptr)", "udiv i32 %x, %y"] {
        is_left_alone(&eager(), &diamond(&format!("{PHI}\n%v = {operand}\n%r = add i32 %v, %k")));
    }
}

#[test]
fn never_speculates_what_may_trap() {
    let unknown_divisor = format!("{PHI}\n%r = udiv i32 %k, %x");
    assert_eq!(blocks(&careful(), &diamond(&unknown_divisor)), ["", "udiv i32 5, %x", "udiv i32 9, %x", MERGED]);
    is_left_alone(&eager(), &critical(&unknown_divisor));
    is_left_alone(&eager(), &diamond(&unknown_divisor.replace("%r =", "call void @work()\n%r =")));

    let by = |divisor| critical(&format!("%k = phi i32 [{divisor}, %left], [9, %right]\n%r = sdiv i32 %x, %k"));
    assert_eq!(blocks(&eager(), &by(5))[1], "sdiv i32 %x, 5");
    is_left_alone(&eager(), &by(0));
    is_left_alone(&eager(), &by(-1));
}

#[test]
fn does_not_pass_a_call_that_may_not_return() {
    let source = |attributes| diamond(&format!("{PHI}\ncall void @work() {attributes}\n%r = add i32 %x, %k"));
    is_left_alone(&careful(), &source(""));
    assert_eq!(blocks(&careful(), &source("willreturn nounwind"))[3], MERGED);
}

#[test]
fn does_not_widen_undef() {
    let source = diamond("%k = phi i32 [undef, %left], [300, %right]\n%r = and i32 %k, 255");
    assert_eq!(blocks(&careful(), &source), ["", "and i32 undef, 255", "", "phi i32 [ %0, %left ], [ 44, %right ]"]);
}

#[test]
fn does_not_grow_code_that_is_optimised_for_size() {
    for attribute in [") optsize {", ") minsize {"] {
        let source = |left| {
            diamond(&format!("%k = phi i32 [{left}, %left], [9, %right]\n%r = add i32 %x, %k"))
                .replace(") {", attribute)
        };
        is_left_alone(&eager(), &source(5));
        assert_eq!(blocks(&careful(), &source(0)), ["", "", "add i32 %x, 9", "phi i32 [ %x, %left ], [ %0, %right ]"]);
    }
}

#[test]
fn keeps_an_entry_for_each_case_and_for_unreachable_blocks() {
    check(
        &eager(),
        "; CHECK: phi i32 [ %0, %entry ], [ %0, %entry ], [ %1, %other ], [ poison, %orphan ]
        define i32 @pick(i32 %x) {
        entry:
          switch i32 %x, label %other [i32 1, label %join  i32 2, label %join]
        other:
          br label %join
        orphan:
          br label %join
        join:
          %k = phi i32 [30, %entry], [30, %entry], [50, %other], [70, %orphan]
          %r = sub i32 %k, %x
          ret i32 %r
        }
        define i32 @main() {
          %a = call i32 @pick(i32 2)
          %b = call i32 @pick(i32 3)
          %r = add i32 %a, %b
          ret i32 %r
        }",
    );
}
