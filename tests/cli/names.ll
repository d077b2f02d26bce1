define i32 @_ZN6shapes4areaEi(i32 %side) {
  ret i32 4
}

define void @_ZN4core3fmt5write17h0123456789abcdefE() {
  ret void
}

define i8 @"</script><img src=x onerror=alert(1)><!--"(i1 %c) {
"a\22]; b -> c [label=\22\5C":
  %"<b>&amp;" = select i1 %c, i8 1, i8 3
  ret i8 %"<b>&amp;"
}

define ptr @"line\0Abreak\FF"() {
  ret ptr @"line\0Abreak\FF"
}

define void @f() {
  ret void
}
