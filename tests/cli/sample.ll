@cell = global i32 0

declare void @unknown(ptr)

define internal i32 @pick(i1 %c) {
entry:
  %odd = select i1 %c, i32 1, i32 3
  ret i32 %odd
}

define internal void @sink(ptr %p) {
entry:
  call void @unknown(ptr %p)
  ret void
}

define void @careful() {
entry:
  %slot = alloca i32
  call void @sink(ptr %slot)
  call void @sink(ptr @cell)
  ret void
}

define void @careless() {
entry:
  call void @sink(ptr null)
  ret void
}

define i32 @run(i1 %c, i32 noundef %n) {
entry:
  %x = call i32 @pick(i1 %c)
  %two = icmp eq i32 %x, 2
  br i1 %two, label %never, label %test

never:
  ret i32 99

test:
  %small = icmp ult i32 %n, 2
  br i1 %small, label %low, label %high

low:
  %sum = add i32 %n, %x
  ret i32 %sum

high:
  ret i32 0
}
