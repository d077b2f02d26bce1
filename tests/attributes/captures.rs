//! `captures`.

use crate::common::all;
use crate::fires;

#[test]
fn nothing_is_captured() {
    fires(
        &all(),
        r"@f\(ptr [^%]*captures\(none\)",
        "
        @kept = global ptr null
        define i8 @yes_loaded(ptr %p) {
          %r = load i8, ptr %p
          ret i8 %r
        }
        define i8 @yes_passed_on(ptr %p) {
          %q = getelementptr i8, ptr %p, i64 1
          %r = call i8 @yes_loaded(ptr %q)
          ret i8 %r
        }
        define void @no_stored(ptr %p) {
          store ptr %p, ptr @kept
          ret void
        }
        define void @no_callee_stores(ptr %p) {
          call void @no_stored(ptr %p)
          ret void
        }
        define i64 @no_cast(ptr %p) {
          %r = ptrtoint ptr %p to i64
          ret i64 %r
        }
        define ptr @no_returned(ptr %p) {
          ret ptr %p
        }",
    );
}

#[test]
fn only_a_part_is_captured() {
    fires(
        &all(),
        r"captures\(address_is_null\)|captures\(ret: address, provenance\)",
        "
        define i1 @yes_null_test(ptr %p) {
          %r = icmp eq ptr %p, null
          ret i1 %r
        }
        define ptr @yes_returned(ptr %p) {
          ret ptr %p
        }
        define i1 @no_compared(ptr %p, ptr %q) {
          %r = icmp ult ptr %p, %q
          ret i1 %r
        }",
    );
}
