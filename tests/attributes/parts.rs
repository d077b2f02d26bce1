//! Values through the parts of first-class aggregates.

use ascribe::prelude::*;

use crate::common::{all, parse};
use crate::fires;

#[test]
fn a_constant_passes_through_every_kind_of_join() {
    let source = "
        %inner = type { i8, {}, [2 x i32] }
        define internal { i1, %inner } @make(i1 %c, i32 %x) {
          %a = insertvalue %inner { i8 1, {} zeroinitializer, [2 x i32] [i32 7, i32 8] }, i32 %x, 2, 1
          %b = insertvalue { i1, %inner } zeroinitializer, %inner %a, 1
          %either = select i1 %c, { i1, %inner } %b, { i1, %inner } poison
          ret { i1, %inner } %either
        }
        define internal i32 @first(%inner %whole) {
          %array = extractvalue %inner %whole, 2
          %element = extractvalue [2 x i32] %array, 0
          ret i32 %element
        }
        define i32 @yes_returned_and_passed(i1 %c, i32 %x) {
          %made = call { i1, %inner } @make(i1 %c, i32 %x)
          %inner = extractvalue { i1, %inner } %made, 1
          %found = call i32 @first(%inner %inner)
          ret i32 %found
        }
        define i32 @no_sibling(i1 %c, i32 %x) {
          %made = call { i1, %inner } @make(i1 %c, i32 %x)
          %found = extractvalue { i1, %inner } %made, 1, 2, 1
          ret i32 %found
        }
        define i32 @yes_round_a_loop(i32 %n) {
        entry:
          br label %loop
        loop:
          %state = phi { i32, i32 } [ { i32 7, i32 0 }, %entry ], [ %next, %loop ]
          %count = extractvalue { i32, i32 } %state, 1
          %more = add i32 %count, 1
          %next = insertvalue { i32, i32 } %state, i32 %more, 1
          %again = icmp ne i32 %more, %n
          br i1 %again, label %loop, label %out
        out:
          %found = extractvalue { i32, i32 } %next, 0
          ret i32 %found
        }
        define i32 @yes_frozen(i32 %x) {
          %pair = insertvalue { i32, i32 } { i32 7, i32 0 }, i32 %x, 1
          %frozen = freeze { i32, i32 } %pair
          %found = extractvalue { i32, i32 } %frozen, 0
          ret i32 %found
        }
        define i32 @no_frozen_after_a_select_on_poison(i1 %c) {
          %pair = select i1 %c, { i32, i32 } { i32 7, i32 0 }, { i32, i32 } { i32 7, i32 1 }
          %frozen = freeze { i32, i32 } %pair
          %found = extractvalue { i32, i32 } %frozen, 0
          ret i32 %found
        }
        define i32 @no_from_outside(i1 %c, { i32, i32 } %other) {
          %pair = select i1 %c, { i32, i32 } { i32 7, i32 0 }, { i32, i32 } %other
          %found = extractvalue { i32, i32 } %pair, 0
          ret i32 %found
        }
        define i32 @no_from_a_large_array([40 x { i32, i32 }] %large, i1 %c) {
          %other = extractvalue [40 x { i32, i32 }] %large, 3
          %pair = select i1 %c, { i32, i32 } { i32 7, i32 0 }, { i32, i32 } %other
          %found = extractvalue { i32, i32 } %pair, 0
          ret i32 %found
        }";
    fires(&all(), "ret i32 7", source);
}

#[test]
fn a_part_is_well_defined_whatever_its_siblings_are() {
    let source = "
        define i32 @yes_sibling_is_poison(i32 noundef %x) {
          %pair = insertvalue { i32, i32 } poison, i32 %x, 0
          %found = extractvalue { i32, i32 } %pair, 0
          ret i32 %found
        }
        define i32 @yes_whole_is_marked({ i32, i32 } noundef %pair) {
          %found = extractvalue { i32, i32 } %pair, 0
          ret i32 %found
        }
        define i32 @no_overflow_of_poison(i32 %x, i1 noundef %c) {
          %sum = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %x, i32 1)
          %pair = select i1 %c, { i32, i1 } %sum, { i32, i1 } zeroinitializer
          %found = extractvalue { i32, i1 } %pair, 0
          ret i32 %found
        }
        define float @no_flag_makes_poison([2 x float] noundef %pair, i1 noundef %c) {
          %chosen = select nnan i1 %c, [2 x float] %pair, [2 x float] zeroinitializer
          %found = extractvalue [2 x float] %chosen, 0
          ret float %found
        }";
    fires(&all(), "define noundef", source);
}

#[test]
fn parts_are_named_and_explained_by_their_indices() {
    let source = "
        define internal { i8, [2 x i32] } @make(i32 %x) {
          %low = and i32 %x, 15
          %made = insertvalue { i8, [2 x i32] } zeroinitializer, i32 %low, 1, 1
          ret { i8, [2 x i32] } %made
        }
        define i32 @f(i32 %x) {
          %made = call { i8, [2 x i32] } @make(i32 %x)
          %found = extractvalue { i8, [2 x i32] } %made, 1, 1
          ret i32 %found
        }";
    let mut module = parse(source);
    let analysis = all().explanations(true).analyze(&mut module).unwrap();
    let part = analysis.position(&module, "@f:%made[1][1]").unwrap();
    assert_eq!(analysis.at::<range>(part), Some(Range::wrapped(&Int::new(32, 0), &Int::new(32, 16))));
    let why = analysis.explain(&module, part, "range").unwrap();
    assert!(why.contains("@make:ret[1][1]") && why.contains("@make:%low"), "{why}");
}
