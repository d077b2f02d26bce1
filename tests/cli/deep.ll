@first = internal global i32 0
@second = internal global i32 0

define internal i32 @twice(i32 %n) {
entry:
  %double = shl i32 %n, 1
  ret i32 %double
}

define internal void @nothing(ptr %p) {
entry:
  ret void
}

define i32 @contexts() {
entry:
  %small = call i32 @twice(i32 1)
  %large = call i32 @twice(i32 50)
  ret i32 %small
}

define i32 @memory(i1 %c) {
entry:
  %pair = alloca [2 x i32]
  %slot = alloca ptr
  %tail = getelementptr i8, ptr %pair, i64 4
  store ptr %tail, ptr %slot
  store i32 1, ptr %tail
  store i32 7, ptr %tail
  store i32 7, ptr %tail
  %p = load ptr, ptr %slot
  %found = load i32, ptr %p
  %either = select i1 %c, ptr @first, ptr @second
  store i32 %found, ptr %either
  ret i32 %found
}

define void @indirect() {
entry:
  %slot = alloca ptr
  store ptr @nothing, ptr %slot
  %callee = load ptr, ptr %slot
  call void %callee(ptr null)
  ret void
}

define i1 @ordered(i32 noundef %a, i32 noundef %b, i32 noundef %c) {
entry:
  %ab = icmp slt i32 %a, %b
  br i1 %ab, label %next, label %out

next:
  %bc = icmp slt i32 %b, %c
  br i1 %bc, label %both, label %out

both:
  %ac = icmp slt i32 %a, %c
  ret i1 %ac

out:
  ret i1 false
}

define i32 @count() {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i32 %i, 3
  %more = icmp slt i32 %next, 1000
  br i1 %more, label %loop, label %done

done:
  ret i32 %i
}

define i32 @bounded(i32 noundef %n) {
entry:
  %limit = urem i32 %n, 37
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 7
  %more = icmp ult i32 %next, %limit
  br i1 %more, label %loop, label %done

done:
  ret i32 %i
}

define i32 @again(ptr %p) {
entry:
  %first = load i32, ptr %p
  %small = icmp ult i32 %first, 10
  br i1 %small, label %then, label %else

then:
  %second = load i32, ptr %p
  ret i32 %second

else:
  ret i32 0
}
