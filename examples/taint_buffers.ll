; The option is copied into one of two blocks, and each is then run as a command.
@option = private constant [7 x i8] c"OPTION\00"
@date = private constant [5 x i8] c"date\00"

declare ptr @getenv(ptr)
declare ptr @malloc(i64)
declare ptr @strcpy(ptr, ptr)
declare i32 @system(ptr)

define internal void @run_safe(ptr %command) {
  call i32 @system(ptr %command)
  ret void
}

define internal void @run_tainted(ptr %holder) {
  %command = load ptr, ptr %holder
  call i32 @system(ptr %command)
  ret void
}

define void @serve() {
  %holder = alloca ptr
  %safe = call ptr @malloc(i64 64)
  %tainted = call ptr @malloc(i64 64)
  store ptr %tainted, ptr %holder
  %option = call ptr @getenv(ptr @option)
  call ptr @strcpy(ptr %safe, ptr @date)
  call ptr @strcpy(ptr %tainted, ptr %option)
  call void @run_safe(ptr %safe)
  call void @run_tainted(ptr %holder)
  ret void
}
