//! `returned`, and values that are always another.

use crate::common::all;
use crate::fires;

#[test]
fn returned() {
    fires(
        &all(),
        r"returned %x",
        "
        define i32 @yes_direct(i32 %x) {
          ret i32 %x
        }
        define i32 @yes_through_a_call(i32 %x) {
          %r = call i32 @yes_direct(i32 %x)
          ret i32 %r
        }
        define i32 @no_either(i32 %x, i32 %y, i1 %c) {
          %r = select i1 %c, i32 %x, i32 %y
          ret i32 %r
        }",
    );
}

#[test]
fn a_value_is_replaced_by_another() {
    fires(
        &all(),
        r"store i32 %x",
        "
        define i32 @same(i32 %v) {
          ret i32 %v
        }
        define void @yes_call(i32 %x, ptr %p) {
          %r = call i32 @same(i32 %x)
          store i32 %r, ptr %p
          ret void
        }
        define void @yes_decided_select(i32 %x, i32 %y, ptr %p) {
          %r = select i1 true, i32 %x, i32 %y
          store i32 %r, ptr %p
          ret void
        }
        define void @yes_idle_mask(i32 noundef range(i32 0, 200) %x, ptr %p) {
          %r = and i32 %x, 255
          store i32 %r, ptr %p
          ret void
        }
        define void @no_mask(i32 noundef range(i32 0, 300) %x, ptr %p) {
          %r = and i32 %x, 255
          store i32 %r, ptr %p
          ret void
        }",
    );
}
