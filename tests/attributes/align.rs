//! `align`.

use crate::common::all;
use crate::fires;

#[test]
fn results() {
    fires(
        &all(),
        r"align 8 [^@]*@f",
        "
        define ptr @yes_offset(ptr align 16 %p) {
          %q = getelementptr i8, ptr %p, i64 24
          ret ptr %q
        }
        define ptr @yes_index(ptr align 16 %p, i64 %i) {
          %q = getelementptr i64, ptr %p, i64 %i
          ret ptr %q
        }
        define ptr @no_odd_offset(ptr align 16 %p) {
          %q = getelementptr i8, ptr %p, i64 4
          ret ptr %q
        }
        define ptr @no_weaker_arm(ptr align 8 %p, ptr align 2 %q, i1 %c) {
          %r = select i1 %c, ptr %p, ptr %q
          ret ptr %r
        }",
    );
}

#[test]
fn parameters_and_accesses() {
    fires(
        &all(),
        r"@f\(ptr [^%]*align 8|store i8 0, ptr %slot, align 8",
        "
        declare void @use(ptr)
        define void @yes_accessed(ptr %p) {
          store i64 0, ptr %p, align 8
          ret void
        }
        define void @no_one_path(ptr %p, i1 %c) {
          br i1 %c, label %a, label %b
        a:
          store i64 0, ptr %p, align 8
          ret void
        b:
          ret void
        }
        define void @yes_raised() {
          %slot = alloca i64, align 8
          store i8 0, ptr %slot, align 1
          call void @use(ptr %slot)
          ret void
        }",
    );
}
