//! Instructions that are certain to be undefined behaviour.

use crate::common::all;
use crate::fires;

#[test]
fn they_become_unreachable() {
    fires(
        &all(),
        r"unreachable",
        "
        declare void @needs(ptr noundef nonnull)
        declare void @poisons(ptr nonnull)
        define void @yes_store_to_null() {
          store i8 0, ptr null
          ret void
        }
        define void @no_null_is_valid() null_pointer_is_valid {
          store i8 0, ptr null
          ret void
        }
        define void @no_volatile() {
          store volatile i8 0, ptr null
          ret void
        }
        define void @yes_call_of_null() {
          call void null()
          ret void
        }
        define i8 @yes_division_by_zero(i8 %x) {
          %r = udiv i8 %x, 0
          ret i8 %r
        }
        define i8 @no_perhaps_zero(i8 %x, i1 %c) {
          %d = select i1 %c, i8 0, i8 3
          %r = udiv i8 %x, %d
          ret i8 %r
        }
        define void @yes_broken_noundef() {
          call void @needs(ptr null)
          ret void
        }
        define void @no_only_poison() {
          call void @poisons(ptr null)
          ret void
        }
        define void @yes_false_assumption() {
          call void @llvm.assume(i1 false)
          ret void
        }",
    );
}
