//! Small cases of faults that random programs and a reading of the LangRef have shown.

mod common;

use common::{all, check, optimize, run};

#[test]
fn what_a_replaceable_body_returns_escapes() {
    for linkage in ["weak", "linkonce_odr"] {
        let source = format!(
            "
            @flag = internal global i32 0
            define internal i32 @echo(i32 %x) {{
              ret i32 %x
            }}
            define {linkage} ptr @callback() {{
              ret ptr @echo
            }}
            define {linkage} ptr @address() {{
              ret ptr @flag
            }}
            define i32 @main() {{
              %one = call i32 @echo(i32 1)
              %function = call ptr @callback()
              %two = call i32 %function(i32 2)
              %variable = call ptr @address()
              store i32 %two, ptr %variable
              %stored = load i32, ptr @flag
              %sum = add i32 %one, %stored
              ret i32 %sum
            }}
            ; CHECK: @flag = internal global
            ; CHECK: ret i32 %x"
        );
        check(&all(), &source);
    }
}

#[test]
fn a_constant_result_of_a_musttail_call_survives_llvm() {
    let source = "
        @sink = global i32 0
        define i32 @inner(i32 %x) noinline {
          store volatile i32 %x, ptr @sink
          ret i32 3
        }
        define i32 @main(i32 %x) {
          %result = musttail call i32 @inner(i32 %x)
          ret i32 %result
        }";
    let output = optimize(&all(), source);
    assert!(!output.contains("range("), "{output}");
    assert_eq!(run(&output, true).status.code(), Some(3));
    assert!(optimize(&all(), &source.replace("musttail", "tail")).contains("range(i32 3, 4) i32 @inner"));
}
