define i32 @unpopular() {
  %count = call i32 @_ZN8geometry8polygons13triangulation24count_of_inner_trianglesEi(i32 5)
  ret i32 %count
}

define i32 @_ZN8geometry8polygons13triangulation24count_of_inner_trianglesEi(i32 %corners) {
  ret i32 3
}

define void @callers() {
  %r1 = call i32 @popular(i32 1)
  %r2 = call i32 @popular(i32 2)
  %r3 = call i32 @popular(i32 3)
  %r4 = call i32 @popular(i32 4)
  %r5 = call i32 @popular(i32 5)
  %r6 = call i32 @popular(i32 6)
  %r7 = call i32 @popular(i32 7)
  %r8 = call i32 @popular(i32 8)
  ret void
}

define internal i32 @popular(i32 %n) {
  ret i32 %n
}

define i32 @masked(i32 noundef %x) {
  %low = and i32 %x, 15
  %same = and i32 %low, 255
  ret i32 %same
}
