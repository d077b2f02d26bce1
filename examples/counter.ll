define i64 @count(ptr %out) {
entry:
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i64 %i, 1000000000
  br i1 %more, label %body, label %done
body:
  store i64 %i, ptr %out
  %next = add i64 %i, 1
  br label %head
done:
  ret i64 %i
}
