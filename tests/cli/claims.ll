; Each claim ends with the verdict that it must get.

@calls = internal global i32 0
@pair = internal global { i32, i32 } zeroinitializer
@stored = internal global ptr @pair
@hook = global ptr @expect
@one = private unnamed_addr constant [2 x i8] c"a\00"
@two = private unnamed_addr constant [3 x i8] c"ba\00"

declare noalias ptr @malloc(i64)
declare void @loose(...)

define void @expect(i1 %holds) {
  store i32 1, ptr @calls
  ret void
}

define void @apart(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store ptr %q, ptr @stored
  ret void
}

define internal void @nested(i1 %holds) {
  call void @expect(i1 %holds) ; unknown
  ret void
}

define void @numbers(i8 %x, double %y, i1 %c) {
  %low = and i8 %x, 63
  %small = icmp ult i8 %low, 64
  call void @expect(i1 %small) ; proved
  %large = icmp ugt i8 %low, 63
  call void @expect(i1 %large) ; fails
  call void @expect(i1 %c) ; unknown
  call void @expect(i1 undef) ; unknown
  call void @expect(i1 poison) ; unknown
  %maybe = select i1 %c, i1 true, i1 undef
  call void @expect(i1 %maybe) ; unknown
  call void @nested(i1 false) ; fails
  %odd = or i8 %x, 1
  call void (i8, ...) @loose(i8 %odd) ; proved
  call void (i8, ...) @loose(i8 %low) ; unknown
  call void (...) @loose(double 0.5) ; proved
  call void (...) @loose(double -0.0) ; fails
  call void (...) @loose(double %y) ; unknown
  call void (...) @loose() ; unknown
  br i1 %large, label %dead, label %done
dead:
  call void @expect(i1 false) ; unreachable
  br label %done
cut.off:
  call void @expect(i1 false) ; unreachable
  br label %done
done:
  ret void
}

define void @guarded(ptr %p) {
  call void (...) @loose(ptr %p) ; unknown
  store i8 0, ptr %p
  call void (...) @loose(ptr %p) ; proved
  ret void
}

define void @through_pointers(ptr %unknown, i1 %c) {
  call void %unknown(i1 %c) ; unknown
  call void %unknown(i32 0)
  ret void
}

define void @inert() {
  %slot = alloca i32
  store i32 0, ptr %slot
  call void @apart(ptr %slot, ptr @calls) ; proved
  %kept = load i32, ptr %slot
  %count = load i32, ptr @calls
  %both = or i32 %kept, %count
  %zero = icmp eq i32 %both, 0
  call void @expect(i1 %zero) ; proved
  ret void
}

define void @pointers(ptr %p, ptr %q, i64 %i, i1 %c) {
  %a = alloca [4 x { i32, i32 }]
  %b = alloca i32
  call void @apart(ptr %a, ptr %b) ; proved
  call void @apart(ptr %a, ptr %a) ; fails
  call void @apart(ptr %p, ptr %q) ; unknown
  call void @apart(ptr %p, ptr %p) ; unknown
  call void @apart(ptr %p, ptr @pair) ; unknown, or with --deep proved
  call void @apart(ptr %p, ptr null) ; proved
  call void @apart(ptr null, ptr null) ; proved
  call void @apart(ptr undef, ptr %p) ; proved
  call void @apart(ptr poison, ptr %p) ; proved
  %next = getelementptr i8, ptr %p, i64 1
  call void @apart(ptr %p, ptr %next) ; proved
  %first = getelementptr inbounds { i32, i32 }, ptr %a, i64 %i, i32 0
  %second = getelementptr inbounds { i32, i32 }, ptr %a, i64 %i, i32 1
  call void @apart(ptr %first, ptr %second) ; proved
  call void @apart(ptr %first, ptr %a) ; unknown
  %either = select i1 %c, ptr %a, ptr %b
  call void @apart(ptr %either, ptr %b) ; unknown
  call void @apart(ptr %either, ptr @pair) ; proved
  %loaded = load ptr, ptr @stored
  call void @apart(ptr %loaded, ptr @pair) ; fails
  call void @apart(ptr %loaded, ptr getelementptr (i8, ptr @pair, i64 4)) ; proved
  %block = call ptr @malloc(i64 4)
  %other = call ptr @malloc(i64 4)
  call void @apart(ptr %block, ptr %other) ; proved
  call void @apart(ptr @one, ptr @two) ; proved
  call void @apart(ptr @one, ptr getelementptr (i8, ptr @two, i64 1)) ; unknown
  ret void
}
