define weak i32 @replaceable() {
  ret i32 1
}

define i32 @trusting() {
  %r = call i32 @replaceable()
  ret i32 %r
}

define internal i32 @next(i32 %k) {
  %y = add i32 %k, 1
  ret i32 %y
}

define i32 @thrice() {
  %a = call i32 @next(i32 10)
  %b = call i32 @next(i32 20)
  %c = call i32 @next(i32 40)
  ret i32 %c
}

define i32 @merging(i32 noundef %n) {
entry:
  switch i32 %n, label %other [
    i32 1, label %one
    i32 5, label %five
  ]
one:
  br label %both
five:
  br label %both
both:
  ret i32 %n
other:
  ret i32 0
}

define i32 @located(i1 %c) !dbg !3 {
  %odd = select i1 %c, i32 1, i32 3, !dbg !5
  ret i32 %odd, !dbg !5
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "odd.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "located", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 7, column: 12, scope: !3)
