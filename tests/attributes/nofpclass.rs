//! `nofpclass`.

use crate::common::all;
use crate::fires;

#[test]
fn never_nan() {
    fires(
        &all(),
        r"nofpclass\(nan[^@]*@f",
        "
        define float @yes_from_an_integer(i16 %x) {
          %r = sitofp i16 %x to float
          ret float %r
        }
        define float @yes_negated(float nofpclass(nan) %x) {
          %r = fneg float %x
          ret float %r
        }
        define float @no_infinities_cancel(float nofpclass(nan) %x, float nofpclass(nan) %y) {
          %r = fsub float %x, %y
          ret float %r
        }",
    );
}
