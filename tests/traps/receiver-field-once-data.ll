; The field once held data, so its set says only "other code", while the order of stores shows that @bump is called.
; @bump has to get the receiver all the same.
; CHECK-LABEL: @run(
; CHECK-NOT: ret i32 1

%object = type { ptr, i32 }

define void @bump(ptr %self) {
  %at = getelementptr inbounds %object, ptr %self, i32 0, i32 1
  store i32 2, ptr %at
  ret void
}

define i32 @run(i64 %junk) noinline {
  %self = alloca %object
  store i64 %junk, ptr %self
  store ptr @bump, ptr %self
  %at = getelementptr inbounds %object, ptr %self, i32 0, i32 1
  store i32 1, ptr %at
  %method = load ptr, ptr %self
  call void %method(ptr %self)
  %count = load i32, ptr %at
  ret i32 %count
}

define i32 @main() {
  %count = call i32 @run(i64 7)
  %status = sub i32 %count, 2
  ret i32 %status
}
