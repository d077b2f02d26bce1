; Two calls of one function, whose results are 7 and 11.
define internal i32 @odd(i32 %n) {
  %twice = mul i32 %n, 2
  %result = add i32 %twice, 1
  ret i32 %result
}

define i32 @both() {
  %first = call i32 @odd(i32 3)
  %second = call i32 @odd(i32 5)
  %sum = add i32 %first, %second
  ret i32 %sum
}
