//! `noundef`.

use crate::common::all;
use crate::fires;

#[test]
fn results() {
    fires(
        &all(),
        r"define [^@]*noundef",
        "
        define i8 @yes_frozen(i8 %x) {
          %r = freeze i8 %x
          ret i8 %r
        }
        define i8 @yes_computed(i8 noundef %x) {
          %r = add i8 %x, 1
          ret i8 %r
        }
        define i8 @no_may_overflow(i8 noundef %x) {
          %r = add nsw i8 %x, 1
          ret i8 %r
        }
        define i8 @no_loaded(ptr %p) {
          %r = load i8, ptr %p
          ret i8 %r
        }",
    );
}

#[test]
fn parameters() {
    fires(
        &all(),
        r"@f\(i1 noundef",
        "
        define i8 @yes_branched_on(i1 %c) {
          br i1 %c, label %a, label %b
        a:
          ret i8 1
        b:
          ret i8 2
        }
        define i8 @no_selected_by(i1 %c) {
          %r = select i1 %c, i8 1, i8 2
          ret i8 %r
        }",
    );
}
