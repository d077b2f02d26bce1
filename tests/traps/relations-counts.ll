; What remains wraps if the position is past the length, and -1 is above any length.
; CHECK-LABEL: define {{.*}}@advance(
; CHECK: call void @out_of_bounds
; CHECK-LABEL: define {{.*}}@fill(
; CHECK: call void @out_of_bounds
declare void @out_of_bounds()
declare i64 @read(i32, ptr, i64 noundef)

define void @advance(i64 %at, i64 %wanted, i64 %length) {
entry:
  %is_inside = icmp ne i64 %at, %length
  br i1 %is_inside, label %take, label %done
take:
  %left = sub i64 %length, %at
  %count = call i64 @llvm.umin.i64(i64 %wanted, i64 %left)
  %end = add i64 %at, %count
  %wraps = icmp ult i64 %end, %at
  %overruns = icmp ugt i64 %end, %length
  %is_bad = or i1 %wraps, %overruns
  br i1 %is_bad, label %fail, label %done
fail:
  call void @out_of_bounds()
  br label %done
done:
  ret void
}

define void @fill(ptr %buffer, i64 %length) {
entry:
  %count = call i64 @read(i32 0, ptr %buffer, i64 %length)
  %has_failed = icmp eq i64 %count, 0
  br i1 %has_failed, label %done, label %use
use:
  %overruns = icmp ugt i64 %count, %length
  br i1 %overruns, label %fail, label %done
fail:
  call void @out_of_bounds()
  br label %done
done:
  ret void
}
