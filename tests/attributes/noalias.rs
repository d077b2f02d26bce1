//! `noalias`.

use crate::common::{all, only};
use crate::fires;

#[test]
fn results() {
    fires(
        &all(),
        r"define [^@]*noalias",
        "
        @kept = global ptr null
        declare noalias ptr @fresh()
        define ptr @yes_wrapper(i1 %c) {
          %p = call ptr @fresh()
          %r = select i1 %c, ptr %p, ptr null
          ret ptr %r
        }
        define ptr @no_copy_kept() {
          %p = call ptr @fresh()
          store ptr %p, ptr @kept
          ret ptr %p
        }
        define ptr @no_argument(ptr %p) {
          ret ptr %p
        }",
    );
}

#[test]
fn parameters() {
    fires(
        &only("liveness,captures,readonly,memory,nosync,noalias"),
        r"@f\(ptr [^%]*noalias",
        "
        declare void @fill(ptr captures(none))
        define internal void @yes_separate(ptr %p, ptr %q) {
          store i8 1, ptr %p
          store i8 2, ptr %q
          ret void
        }
        define internal void @no_same_twice(ptr %p, ptr %q) {
          store i8 1, ptr %p
          store i8 2, ptr %q
          ret void
        }
        define void @caller() {
          %a = alloca i8
          %b = alloca i8
          call void @yes_separate(ptr %a, ptr %b)
          call void @no_same_twice(ptr %a, ptr %a)
          call void @fill(ptr %a)
          call void @fill(ptr %b)
          ret void
        }",
    );
}
