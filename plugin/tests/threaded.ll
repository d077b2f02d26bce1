; The way into %join decides its branch.

declare void @step(i8)

define void @f(i1 %c) {
entry:
  br i1 %c, label %first, label %join
first:
  call void @step(i8 1)
  br label %join
join:
  %was_first = phi i1 [ true, %first ], [ false, %entry ]
  br i1 %was_first, label %second, label %end
second:
  call void @step(i8 2)
  br label %end
end:
  ret void
}
