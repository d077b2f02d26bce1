declare i1 @more()
declare void @alarm()

define internal i32 @advance(i32 %n) {
  %next = add nsw i32 %n, 3
  ret i32 %next
}

define internal void @inspect(i32 %n) {
  %hit = icmp eq i32 %n, 300
  br i1 %hit, label %ring, label %done
ring:
  call void @alarm()
  br label %done
done:
  ret void
}

; Counts 1, 4, 7 and so on, which never gives 300.
define void @count() {
entry:
  br label %loop
loop:
  %n = phi i32 [ 1, %entry ], [ %next, %loop ]
  call void @inspect(i32 %n)
  %next = call i32 @advance(i32 %n)
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
