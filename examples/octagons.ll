; One counter rises as the other falls, so their sum stays 100.
declare i1 @more()

define i32 @sum() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %j = phi i32 [ 100, %entry ], [ %j.next, %loop ]
  %i.next = add nsw i32 %i, 1
  %j.next = add nsw i32 %j, -1
  %again = call i1 @more()
  br i1 %again, label %loop, label %done
done:
  %sum = add nsw i32 %i.next, %j.next
  ret i32 %sum
}
