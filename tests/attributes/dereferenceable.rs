//! `dereferenceable` and `dereferenceable_or_null`.

use crate::common::all;
use crate::fires;

#[test]
fn results() {
    fires(
        &all(),
        r"dereferenceable\(12\) ptr @f",
        "
        @table = global [16 x i8] zeroinitializer
        define ptr @yes_rest() {
          %p = getelementptr inbounds i8, ptr @table, i64 4
          ret ptr %p
        }
        define ptr @no_unknown_offset(i64 %i) {
          %p = getelementptr inbounds i8, ptr @table, i64 %i
          ret ptr %p
        }",
    );
}

#[test]
fn or_null() {
    fires(
        &all(),
        r"dereferenceable_or_null\(16\) ptr @f",
        "
        @table = global [16 x i8] zeroinitializer
        define ptr @yes_optional(i1 noundef %c) {
          %p = select i1 %c, ptr @table, ptr null
          ret ptr %p
        }
        define ptr @no_unknown(i1 noundef %c, ptr %q) {
          %p = select i1 %c, ptr @table, ptr %q
          ret ptr %p
        }",
    );
}

#[test]
fn parameters() {
    fires(
        &all(),
        r"@f\(ptr [^%]*dereferenceable\(8\)",
        "
        declare void @use(ptr)
        define void @yes_accessed(ptr %p) {
          %q = getelementptr inbounds i8, ptr %p, i64 4
          store i32 0, ptr %q
          ret void
        }
        define void @no_after_a_call(ptr %p) {
          call void @use(ptr null)
          store i64 0, ptr %p
          ret void
        }
        define internal void @yes_from_callers(ptr %p) {
          call void @use(ptr %p)
          ret void
        }
        define internal void @no_may_be_freed(ptr %p) {
          call void @use(ptr %p)
          ret void
        }
        define void @caller(ptr dereferenceable(8) %heap) {
          %slot = alloca i64
          call void @yes_from_callers(ptr %slot)
          call void @use(ptr %heap)
          call void @no_may_be_freed(ptr %heap)
          ret void
        }",
    );
}
