; `%size` is 1 or 3, so the panic is dead. Without it, `@run` cannot unwind and touches only `%out`.

declare void @panic()

define internal i32 @scale(i32 %size) {
entry:
  %bad = icmp eq i32 %size, 2
  br i1 %bad, label %fail, label %ok
fail:
  call void @panic()
  ret i32 0
ok:
  %bytes = mul i32 %size, 8
  ret i32 %bytes
}

define i1 @run(i1 %large, ptr %out) {
  %size = select i1 %large, i32 3, i32 1
  %bytes = call i32 @scale(i32 %size)
  store i32 %bytes, ptr %out
  %empty = icmp eq i32 %bytes, 0
  ret i1 %empty
}
