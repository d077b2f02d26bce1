//! `readnone`, `readonly` and `writeonly`.

use crate::common::{all, check};

#[test]
fn each_kind_of_access() {
    check(
        &all(),
        "
        declare void @unknown(ptr)
        ; CHECK-LABEL: @copy(
        ; CHECK-SAME: readonly {{[^%]*}}%from, {{[^%]*}}writeonly {{[^%]*}}%to, {{[^%]*}}readnone {{[^%]*}}%unused
        define void @copy(ptr %from, ptr %to, ptr %unused) {
          %x = load i8, ptr %from
          store i8 %x, ptr %to
          ret void
        }
        ; CHECK-LABEL: @through_a_call(
        ; CHECK-SAME: writeonly {{[^%]*}}%a, {{[^%]*}}readonly {{[^%]*}}%b
        define void @through_a_call(ptr %a, ptr %b) {
          call void @copy(ptr %b, ptr %a, ptr %a)
          ret void
        }
        ; CHECK-LABEL: @both(
        ; CHECK-NOT: {{readonly|writeonly|readnone}}
        ; CHECK: %escapes)
        define void @both(ptr %updated, ptr %escapes) {
          %x = load i8, ptr %updated
          %y = add i8 %x, 1
          store i8 %y, ptr %updated
          call void @unknown(ptr %escapes)
          ret void
        }",
    );
}
