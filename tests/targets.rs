//! Modules for other targets, and from older LLVM.

mod common;

use common::{all, check, only};

#[test]
fn values_flow_through_funclets_and_dead_ones_go() {
    check(
        &all(),
        r#"
target triple = "x86_64-pc-windows-msvc"
declare i32 @__CxxFrameHandler3(...)
declare void @may_throw(i32)

define internal void @report(i32 %code, i32 %unused) {
  call void @may_throw(i32 %code)
  ret void
}

; CHECK: define void @catches(
; CHECK: catchswitch within none
; CHECK: call void @report() [ "funclet"(token %pad) ]
define void @catches(i32 %n) personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @may_throw(i32 0) to label %second unwind label %dispatch
second:
  invoke void @may_throw(i32 1) to label %done unwind label %dispatch
dispatch:
  %step = phi i32 [ 1, %entry ], [ 3, %second ]
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  %odd = and i32 %step, 1
  call void @report(i32 %odd, i32 %n) [ "funclet"(token %pad) ]
  catchret from %pad to label %done
done:
  ret void
}

define internal void @quiet() {
  ret void
}

; CHECK: define void @never_cleans_up(
; CHECK-NOT: cleanuppad
define void @never_cleans_up() personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @quiet() to label %done unwind label %cleanup
cleanup:
  %pad = cleanuppad within none []
  call void @may_throw(i32 2) [ "funclet"(token %pad) ]
  cleanupret from %pad unwind to caller
done:
  ret void
}
"#,
    );
}

#[test]
fn a_hardware_fault_reaches_its_handler_from_a_nounwind_callee() {
    check(
        &all(),
        r#"
target triple = "x86_64-pc-windows-msvc"
declare i32 @__C_specific_handler(...)
declare void @touches(ptr) nounwind

; CHECK: invoke void @touches(
; CHECK: catchpad
; CHECK: ret i32 1
define i32 @guarded(ptr %p) personality ptr @__C_specific_handler {
entry:
  invoke void @touches(ptr %p) to label %fine unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr null]
  catchret from %pad to label %faulted
faulted:
  ret i32 1
fine:
  ret i32 0
}
"#,
    );
}

#[test]
fn a_stack_slot_of_a_gpu_may_be_at_address_zero() {
    check(
        &only("liveness,potential-values,nonnull"),
        r#"
target triple = "amdgcn-amd-amdhsa"
target datalayout = "e-p:64:64-p1:64:64-p3:32:32-p5:32:32-A5-G1"

; CHECK: @private(
; CHECK: ret i1 %null
define i1 @private() {
  %slot = alloca i32, addrspace(5)
  %null = icmp eq ptr addrspace(5) %slot, null
  ret i1 %null
}

; CHECK: @cast(
; CHECK: ret i1 %null
define i1 @cast(ptr nonnull %p) {
  %local = addrspacecast ptr %p to ptr addrspace(3)
  %null = icmp eq ptr addrspace(3) %local, null
  ret i1 %null
}
"#,
    );
}

#[test]
fn the_data_layout_places_the_fields() {
    let wasm = ("wasm32-unknown-unknown", "e-m:e-p:32:32-i64:64-n32:64-S128");
    let arm = ("aarch64-unknown-linux-gnu", "e-m:e-i64:64-i128:128-n32:64-S128");
    for ((triple, layout), at_offset_8) in [(wasm, 20), (arm, 10)] {
        let source = format!(
            r#"
target triple = "{triple}"
target datalayout = "{layout}"
@record = constant {{ ptr, i32, i32 }} {{ ptr null, i32 10, i32 20 }}

; CHECK: ret i32 {at_offset_8}
define i32 @field() {{
  %field = getelementptr i8, ptr @record, i32 8
  %value = load i32, ptr %field
  ret i32 %value
}}
"#
        );
        check(&all(), &source);
    }
}

#[test]
fn typed_pointers_are_read() {
    check(
        &all(),
        r#"
%pair = type { i32, i32 }
@pair = constant %pair { i32 1, i32 2 }

define internal i32 @second(%pair* %p) {
  %field = getelementptr inbounds %pair, %pair* %p, i32 0, i32 1
  %value = load i32, i32* %field
  ret i32 %value
}

; CHECK: ret i32 2
define i32 @get() {
  %value = call i32 @second(%pair* @pair)
  ret i32 %value
}
"#,
    );
}
