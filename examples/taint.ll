; 1  static char *skip_dash(char *s) { return s + 1; }
; 2  static void launch(char *command) { system(command); }
; 3  void serve(void) {
; 4    char *option = getenv("OPTION");
; 5    system("date");
; 6    launch(skip_dash(option));
; 7  }

@option = private constant [7 x i8] c"OPTION\00"
@date = private constant [5 x i8] c"date\00"

declare ptr @getenv(ptr)
declare i32 @system(ptr)

define internal ptr @skip_dash(ptr %s) {
  %rest = getelementptr inbounds i8, ptr %s, i64 1
  ret ptr %rest
}

define internal void @launch(ptr %command) !dbg !4 {
  %status = call i32 @system(ptr %command), !dbg !DILocation(line: 2, column: 37, scope: !4)
  ret void
}

define void @serve() !dbg !5 {
  %option = call ptr @getenv(ptr @option), !dbg !DILocation(line: 4, column: 18, scope: !5)
  %status = call i32 @system(ptr @date), !dbg !DILocation(line: 5, column: 3, scope: !5)
  %command = call ptr @skip_dash(ptr %option), !dbg !DILocation(line: 6, column: 10, scope: !5)
  call void @launch(ptr %command), !dbg !DILocation(line: 6, column: 3, scope: !5)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "serve.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "launch", file: !1, line: 2, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "serve", file: !1, line: 3, type: !3, spFlags: DISPFlagDefinition, unit: !0)
