//! Values through memory.

use crate::common::all;
use crate::fires;

#[test]
fn loads_from_visible_objects() {
    fires(
        &all(),
        r"ret i32 8",
        "
        @fixed = constant {i32, i32} {i32 1, i32 8}
        @exported = global i32 8
        @fields = internal global {i32, i32} {i32 0, i32 8}
        @escapes = internal global i32 8
        declare void @use(ptr)
        define void @update(i32 %x) {
          store i32 %x, ptr @fields
          call void @use(ptr @escapes)
          ret void
        }
        define i32 @yes_constant() {
          %r = load i32, ptr getelementptr (i8, ptr @fixed, i64 4)
          ret i32 %r
        }
        define i32 @yes_unwritten_field() {
          %r = load i32, ptr getelementptr (i8, ptr @fields, i64 4)
          ret i32 %r
        }
        define i32 @no_written_field() {
          %r = load i32, ptr @fields
          ret i32 %r
        }
        define i32 @no_exported() {
          %r = load i32, ptr @exported
          ret i32 %r
        }
        define i32 @no_escaped() {
          %r = load i32, ptr @escapes
          ret i32 %r
        }
        define i32 @no_volatile() {
          %r = load volatile i32, ptr getelementptr (i8, ptr @fixed, i64 4)
          ret i32 %r
        }
        define i32 @yes_alloca(i32 %x) {
          %pair = alloca [2 x i32]
          %second = getelementptr i8, ptr %pair, i64 4
          store i32 8, ptr %second
          store i32 %x, ptr %pair
          %r = load i32, ptr %second
          ret i32 %r
        }
        define i32 @no_partly_overwritten(i8 %x) {
          %slot = alloca i32
          store i32 8, ptr %slot
          store i8 %x, ptr %slot
          %r = load i32, ptr %slot
          ret i32 %r
        }",
    );
}

#[test]
fn calls_through_constant_tables() {
    fires(
        &all(),
        r"ret i1 false",
        "
        @handlers = internal constant [2 x ptr] [ptr @two, ptr @six]
        @patchable = global [2 x ptr] [ptr @two, ptr @six]
        define i8 @two() {
          ret i8 2
        }
        define i8 @six() {
          ret i8 6
        }
        define i1 @yes_constant(i64 %i) {
          %slot = getelementptr inbounds [2 x ptr], ptr @handlers, i64 0, i64 %i
          %g = load ptr, ptr %slot
          %n = call i8 %g()
          %r = icmp eq i8 %n, 4
          ret i1 %r
        }
        define i1 @no_patchable(i64 %i) {
          %slot = getelementptr inbounds [2 x ptr], ptr @patchable, i64 0, i64 %i
          %g = load ptr, ptr %slot
          %n = call i8 %g()
          %r = icmp eq i8 %n, 4
          ret i1 %r
        }",
    );
}
