//! Intervals and known bits.

use crate::common::all;
use crate::fires;

#[test]
fn comparisons_fold() {
    fires(
        &all(),
        r"ret i1 true",
        "
        define i1 @yes_unsigned(i32 %x) {
          %y = urem i32 %x, 100
          %r = icmp ult i32 %y, 100
          ret i1 %r
        }
        define i1 @no_off_by_one(i32 %x) {
          %y = urem i32 %x, 100
          %r = icmp ult i32 %y, 99
          ret i1 %r
        }
        define i1 @yes_signed(i8 %x) {
          %y = sext i8 %x to i32
          %r = icmp sgt i32 %y, -129
          ret i1 %r
        }
        define i1 @yes_bits(i32 %x) {
          %y = shl i32 %x, 2
          %r = icmp ne i32 %y, 1001
          ret i1 %r
        }
        define i1 @yes_wide(i64 %x) {
          %y = zext i64 %x to i128
          %r = icmp ult i128 %y, 18446744073709551616
          ret i1 %r
        }",
    );
}

#[test]
fn a_set_that_overflows_falls_back_to_a_range() {
    fires(
        &all().max_potential_values(1),
        r"ret i1 true",
        "
        define i1 @yes_outside(i1 %c) {
          %x = select i1 %c, i8 10, i8 21
          %r = icmp ult i8 %x, 22
          ret i1 %r
        }
        define i1 @no_inside(i1 %c) {
          %x = select i1 %c, i8 10, i8 21
          %r = icmp ult i8 %x, 21
          ret i1 %r
        }",
    );
}

#[test]
fn a_small_range_becomes_a_set() {
    fires(
        &all(),
        r"ret i1 true",
        "
        define i1 @yes_gap(i8 %x) {
          %y = urem i8 %x, 3
          %z = mul i8 %y, 7
          %r = icmp ne i8 %z, 6
          ret i1 %r
        }
        define i1 @no_member(i8 %x) {
          %y = urem i8 %x, 3
          %z = mul i8 %y, 7
          %r = icmp ne i8 %z, 7
          ret i1 %r
        }",
    );
}

#[test]
fn a_counter_is_bounded_in_the_callee() {
    fires(
        &all(),
        r"@report\(i1 [a-z ]*true",
        "
        declare void @report(i1)
        define internal void @yes_below(i32 %i) {
          %r = icmp ult i32 %i, 1000
          call void @report(i1 %r)
          ret void
        }
        define internal void @no_last_round(i32 %i) {
          %r = icmp ult i32 %i, 999
          call void @report(i1 %r)
          ret void
        }
        define void @count() {
        entry:
          br label %head
        head:
          %i = phi i32 [0, %entry], [%next, %body]
          %go = icmp slt i32 %i, 1000
          br i1 %go, label %body, label %done
        body:
          call void @yes_below(i32 %i)
          call void @no_last_round(i32 %i)
          %next = add i32 %i, 1
          br label %head
        done:
          ret void
        }",
    );
}

#[test]
fn overflow_tests_fold() {
    fires(
        &all(),
        r"ret i1 false",
        "
        define i1 @yes_fits(i8 %x) {
          %y = zext i8 %x to i16
          %s = call {i16, i1} @llvm.umul.with.overflow.i16(i16 %y, i16 257)
          %r = extractvalue {i16, i1} %s, 1
          ret i1 %r
        }
        define i1 @no_may_overflow(i8 %x) {
          %y = zext i8 %x to i16
          %s = call {i16, i1} @llvm.umul.with.overflow.i16(i16 %y, i16 258)
          %r = extractvalue {i16, i1} %s, 1
          ret i1 %r
        }",
    );
}

#[test]
fn flags_are_added() {
    fires(
        &all(),
        r"add nuw nsw|zext nneg",
        "
        define i8 @yes_sum(i8 noundef %x) {
          %y = lshr i8 %x, 2
          %r = add i8 %y, 64
          ret i8 %r
        }
        define i8 @no_signed_overflow(i8 noundef %x) {
          %y = lshr i8 %x, 2
          %r = add i8 %y, 65
          ret i8 %r
        }
        define i32 @yes_extension(i8 noundef %x) {
          %y = lshr i8 %x, 1
          %r = zext i8 %y to i32
          ret i32 %r
        }
        define i32 @no_negative(i8 noundef %x) {
          %r = zext i8 %x to i32
          ret i32 %r
        }",
    );
}

#[test]
fn the_attribute_is_written_and_never_weakened() {
    fires(
        &all(),
        r"range\(i32 0, 64\) i32 @f",
        "
        define i32 @yes_mask(i32 %x) {
          %r = and i32 %x, 63
          ret i32 %r
        }
        define range(i32 0, 64) i32 @yes_stated(i32 %x) {
          %r = and i32 %x, 255
          ret i32 %r
        }
        define weak i32 @no_inexact(i32 %x) {
          %r = and i32 %x, 63
          ret i32 %r
        }",
    );
}
