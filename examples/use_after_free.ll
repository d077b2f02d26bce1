; Only @stale and @moved touch a block that has been freed.
; @careful frees on one of two calls, and then stops.
declare ptr @malloc(i64)
declare ptr @realloc(ptr, i64)
declare void @free(ptr)

define internal void @finish(ptr %block, i1 %is_last) {
  br i1 %is_last, label %release, label %done
release:
  call void @free(ptr %block)
  br label %done
done:
  ret void
}

define void @careful() {
  %block = call ptr @malloc(i64 4)
  call void @finish(ptr %block, i1 false)
  store i32 1, ptr %block
  call void @finish(ptr %block, i1 true)
  ret void
}

define i32 @stale() {
  %holder = alloca ptr
  %block = call ptr @malloc(i64 4)
  store ptr %block, ptr %holder
  call void @finish(ptr %block, i1 true)
  %again = load ptr, ptr %holder
  %value = load i32, ptr %again
  ret i32 %value
}

define void @cleared(i1 %is_done) {
entry:
  %block = call ptr @malloc(i64 4)
  br i1 %is_done, label %release, label %test
release:
  call void @free(ptr %block)
  br label %test
test:
  %left = phi ptr [ %block, %entry ], [ null, %release ]
  %is_gone = icmp eq ptr %left, null
  br i1 %is_gone, label %done, label %use
use:
  store i32 1, ptr %left
  br label %done
done:
  ret void
}

define void @moved(ptr %old) {
  %new = call ptr @realloc(ptr %old, i64 64)
  %has_failed = icmp eq ptr %new, null
  br i1 %has_failed, label %keep, label %go_on
keep:
  store i32 0, ptr %old
  ret void
go_on:
  store i32 1, ptr %old
  ret void
}
