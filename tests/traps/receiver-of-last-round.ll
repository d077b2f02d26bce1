; The method is read from one object and called on the next, so @mark gets an object that names @skip.
; CHECK-LABEL: @run(
; CHECK-NOT: ret i32 0

%object = type { ptr, i32 }

define internal void @mark(ptr %self) {
  %at = getelementptr inbounds %object, ptr %self, i32 0, i32 1
  store i32 1, ptr %at
  ret void
}

define internal void @skip(ptr %self) {
  ret void
}

define i32 @run(i32 %rounds) noinline {
entry:
  %first = alloca %object
  %second = alloca %object
  store ptr @mark, ptr %first
  store ptr @skip, ptr %second
  %at = getelementptr inbounds %object, ptr %second, i32 0, i32 1
  store i32 0, ptr %at
  br label %loop
loop:
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %self = phi ptr [ %first, %entry ], [ %second, %loop ]
  %method = phi ptr [ @skip, %entry ], [ %read, %loop ]
  %read = load ptr, ptr %self
  call void %method(ptr %self)
  %next = add i32 %round, 1
  %more = icmp ult i32 %next, %rounds
  br i1 %more, label %loop, label %done
done:
  %marked = load i32, ptr %at
  ret i32 %marked
}

define i32 @main() {
  %marked = call i32 @run(i32 2)
  %status = sub i32 %marked, 1
  ret i32 %status
}
