#include <stdlib.h>

// `side` is 1 or 5. A range cannot tell that it is never 3.
__attribute__((noinline)) static int square(int side) {
  if (side == 3)
    abort();
  return side * side;
}

// Thin LTO would otherwise copy this to its caller, and export `square` for that.
__attribute__((noinline)) int area(int is_large) {
  return square(is_large ? 5 : 1);
}
