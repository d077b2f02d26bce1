; A number that is 1 modulo 3 takes four ways, and is then compared with one that is 2 modulo 3.
@kept = internal global i64 0

declare void @alarm()
declare ptr @malloc(i64)

define internal { i64, i1 } @wrap(i64 %x) {
  %pair = insertvalue { i64, i1 } zeroinitializer, i64 %x, 0
  ret { i64, i1 } %pair
}

define internal i64 @same(i64 %x) {
  ret i64 %x
}

define void @follow(i64 %rounds, i64 %other) {
entry:
  br label %loop
loop:
  %n = phi i64 [ 1, %entry ], [ %next, %loop ]
  %next = add nsw i64 %n, 3
  %again = icmp slt i64 %next, %rounds
  br i1 %again, label %loop, label %done
done:
  %pair = call { i64, i1 } @wrap(i64 %next)
  %returned = extractvalue { i64, i1 } %pair, 0
  %block = call ptr @malloc(i64 8)
  store i64 %returned, ptr %block
  %from_heap = load i64, ptr %block
  store i64 %other, ptr @kept
  store i64 %from_heap, ptr @kept
  %overwritten = load i64, ptr @kept
  call i64 @same(i64 %other)
  %shared = call i64 @same(i64 %overwritten)
  %is_equal = icmp eq i64 %shared, 500
  br i1 %is_equal, label %ring, label %end
ring:
  call void @alarm()
  br label %end
end:
  ret void
}
