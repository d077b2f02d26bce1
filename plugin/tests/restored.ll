; One of each thing that a module owns, for the way back from a failure.

$shared = comdat any

@table = constant [1 x ptr] [ptr blockaddress(@jump, %there)]
@other_name = alias void (), ptr @shared
@chosen = ifunc void (), ptr @choose

define linkonce_odr void @shared() comdat {
  ret void
}

define ptr @choose() {
  ret ptr @shared
}

define internal i8 @two(i8 %unused) {
  %sum = add i8 1, 1
  ret i8 %sum
}

define i8 @jump(ptr %to) !dbg !3 {
  indirectbr ptr %to, [label %there]
there:
  %two = call i8 @two(i8 0), !dbg !5
  ret i8 %two
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "restored.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "jump", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 1, scope: !3)
