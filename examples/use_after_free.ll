; Only @stale touches a block that has been freed. @careful frees on one of two calls, and then stops.
declare ptr @malloc(i64)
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
