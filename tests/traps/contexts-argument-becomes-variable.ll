; Only the call that passes @total takes the branch, so the phi may become that address. @bump then writes a variable
; that is no argument, and must not be marked as touching its arguments alone.
@total = internal global i32 0
@slot = global i32 0

define internal void @bump(ptr %p, i1 %is_total) noinline {
entry:
  br i1 %is_total, label %add, label %done
add:
  %q = phi ptr [ %p, %entry ]
  store i32 5, ptr %q
  br label %done
done:
  ret void
}

define void @elsewhere(ptr %p) noinline {
  call void @bump(ptr %p, i1 false)
  ret void
}

define i32 @main() {
  call void @bump(ptr @total, i1 true)
  call void @elsewhere(ptr @slot)
  %now = load volatile i32, ptr @total
  %status = sub i32 %now, 5
  ret i32 %status
}
