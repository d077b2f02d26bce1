; What an instrumented module calls. It needs a C library and the unwinder's interface. It has no `alloca`, so that it
; is valid whichever address space the target's stack is in.
;
; A fact is known by the offset of its record: a byte that is set once a check of it has run, a byte that is set while
; its function may be running, and the `printf` format of its violation.

@ascribe.records = external global i8
@ascribe.count = external constant i32

@ascribe.reached = internal global i32 0
@ascribe.variable = private constant [15 x i8] c"ASCRIBE_REPORT\00"
@ascribe.summary = private constant [34 x i8] c"ascribe: reached %d of %d checks\0A\00"
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @ascribe.report, ptr null }]

declare i32 @dprintf(i32, ptr, ...) nounwind
declare i32 @fflush(ptr) nounwind
declare ptr @getenv(ptr) nounwind
declare void @abort() noreturn nounwind
declare i32 @_Unwind_Backtrace(ptr, ptr) nounwind
declare ptr @_Unwind_GetIP(ptr) nounwind
declare ptr @_Unwind_FindEnclosingFunction(ptr) nounwind

; The format takes the value in two halves, or as a double.
define void @ascribe.check(i1 %holds, i32 %fact, i64 %high, i64 %low, double %float) nounwind noinline {
  %record = getelementptr i8, ptr @ascribe.records, i32 %fact
  %seen = load atomic i8, ptr %record monotonic, align 1
  %is_new = icmp eq i8 %seen, 0
  br i1 %is_new, label %count, label %judge
count:
  %before = atomicrmw xchg ptr %record, i8 1 monotonic
  %is_first = icmp eq i8 %before, 0
  %more = zext i1 %is_first to i32
  %total = atomicrmw add ptr @ascribe.reached, i32 %more monotonic
  br label %judge
judge:
  br i1 %holds, label %done, label %violated
done:
  ret void
violated:
  %format = getelementptr i8, ptr %record, i32 2
  %flushed = call i32 @fflush(ptr null)
  %printed = call i32 (i32, ptr, ...) @dprintf(i32 2, ptr %format, i64 %high, i64 %low, double %float)
  call void @abort()
  unreachable
}

; The byte is also found set after `longjmp` or an exception, and when another thread set it. So it only raises a
; suspicion, and the stack is then searched for two frames of the function.
define void @ascribe.enter(i32 %fact, ptr %function) nounwind noinline uwtable {
  call void @ascribe.check(i1 true, i32 %fact, i64 0, i64 0, double 0.0)
  %offset = add i32 %fact, 1
  %running = getelementptr i8, ptr @ascribe.records, i32 %offset
  %before = atomicrmw xchg ptr %running, i8 1 monotonic
  %is_clear = icmp eq i8 %before, 0
  br i1 %is_clear, label %done, label %search
search:
  %twice = call i1 @ascribe.is_on_stack_twice(ptr %function)
  %holds = xor i1 %twice, true
  call void @ascribe.check(i1 %holds, i32 %fact, i64 0, i64 0, double 0.0)
  br label %done
done:
  ret void
}

define void @ascribe.leave(i32 %fact) nounwind noinline {
  %offset = add i32 %fact, 1
  %running = getelementptr i8, ptr @ascribe.records, i32 %offset
  store atomic i8 0, ptr %running monotonic, align 1
  ret void
}

; The count is shared, so one thread searches at a time and the others give the function the benefit of the doubt.
@ascribe.searching = internal global i8 0
@ascribe.frames = internal global i32 0

define internal i1 @ascribe.is_on_stack_twice(ptr %function) nounwind uwtable {
  %before = atomicrmw xchg ptr @ascribe.searching, i8 1 acquire
  %is_free = icmp eq i8 %before, 0
  br i1 %is_free, label %search, label %busy
search:
  store i32 0, ptr @ascribe.frames
  %reason = call i32 @_Unwind_Backtrace(ptr @ascribe.count_frame, ptr %function)
  %frames = load i32, ptr @ascribe.frames
  store atomic i8 0, ptr @ascribe.searching release, align 1
  %twice = icmp ugt i32 %frames, 1
  ret i1 %twice
busy:
  ret i1 false
}

define internal i32 @ascribe.count_frame(ptr %context, ptr %function) nounwind uwtable {
  %address = call ptr @_Unwind_GetIP(ptr %context)
  %start = call ptr @_Unwind_FindEnclosingFunction(ptr %address)
  %is_same = icmp eq ptr %start, %function
  %more = zext i1 %is_same to i32
  %frames = load i32, ptr @ascribe.frames
  %sum = add i32 %frames, %more
  store i32 %sum, ptr @ascribe.frames
  ret i32 0
}

define internal void @ascribe.report() nounwind {
  %wanted = call ptr @getenv(ptr @ascribe.variable)
  %is_unset = icmp eq ptr %wanted, null
  br i1 %is_unset, label %done, label %print
print:
  %reached = load atomic i32, ptr @ascribe.reached monotonic, align 4
  %count = load i32, ptr @ascribe.count
  %printed = call i32 (i32, ptr, ...) @dprintf(i32 2, ptr @ascribe.summary, i32 %reached, i32 %count)
  br label %done
done:
  ret void
}
