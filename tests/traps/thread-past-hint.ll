; On the way from %four the hinted comparison is a constant, but a hint may not be replaced in a copy of its block.
; CHECK: @llvm.expect.i1(

define i8 @pick(i8 %x) {
entry:
  switch i8 %x, label %join [
    i8 4, label %four
    i8 127, label %four
  ]
four:
  br label %join
join:
  %is_large = icmp uge i8 %x, 3
  %hinted = call i1 @llvm.expect.i1(i1 %is_large, i1 false)
  %kept = select i1 %hinted, i8 %x, i8 0
  %is_zero = icmp eq i8 %x, 0
  br i1 %is_zero, label %zero, label %done
zero:
  br label %done
done:
  ret i8 %kept
}
