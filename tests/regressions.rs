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

#[test]
fn a_constant_float_result_of_a_musttail_call_survives_llvm() {
    for constant in ["0.0", "-0.0", "0x7FF0000000000000", "0xFFF0000000000000"] {
        let source = format!(
            "
            @sink = global double 0.0
            define double @inner(double %x) noinline {{
              store volatile double %x, ptr @sink
              ret double {constant}
            }}
            define double @outer(double %x) noinline {{
              %result = musttail call double @inner(double %x)
              ret double %result
            }}
            define i32 @main() {{
              %result = call double @outer(double 1.0)
              %wrong = fcmp une double %result, {constant}
              %status = zext i1 %wrong to i32
              ret i32 %status
            }}"
        );
        let output = optimize(&all(), &source);
        assert!(!output.contains("norm) double @inner"), "{output}");
        assert_eq!(run(&output, true).status.code(), Some(0));
        assert!(optimize(&all(), &source.replace("musttail", "tail")).contains("norm) double @inner"));
    }
}

#[test]
fn an_emptied_function_keeps_an_address_of_its_own() {
    // The first is never called, and the others would be undefined if they were.
    let bodies = [
        ("internal", "store i32 1, ptr @slot"),
        ("", "store i32 1, ptr null"),
        ("", "br i1 false, label %on, label %off\noff:\nunreachable\non:"),
    ];
    for (linkage, body) in bodies {
        let source = format!(
            "
            @slot = global i32 0
            define {linkage} void @emptied() {{
              {body}
              ret void
            }}
            define void @next() {{
              ret void
            }}
            ; CHECK: call void @llvm.trap()
            define i32 @main() {{
              %loaded = load volatile i32, ptr @slot
              %first = icmp eq i32 %loaded, 0
              %chosen = select i1 %first, ptr @emptied, ptr @next
              %same = icmp eq ptr %chosen, @next
              %status = zext i1 %same to i32
              ret i32 %status
            }}"
        );
        check(&all(), &source);
    }
    let uncompared = "define void @emptied() {\n store i32 1, ptr null\n ret void\n}";
    assert!(!optimize(&all(), uncompared).contains("llvm.trap"));
}

#[test]
fn a_volatile_load_may_change_what_it_reads() {
    let source = "
        @register = internal global i32 5
        define i32 @poll() {
          %first = load volatile i32, ptr @register
          %second = load i32, ptr @register
          ret i32 %second
        }";
    assert!(optimize(&all(), source).contains("ret i32 %second"));
    assert!(optimize(&all(), &source.replace("volatile ", "")).contains("ret i32 5"));
}

#[test]
fn a_writable_parameter_counts_as_written() {
    let source = "
        @slot = internal global i32 5
        declare void @print(i32) memory(inaccessiblemem: readwrite)
        define internal void @look(ptr writable dereferenceable(4) %p) {
          %seen = load i32, ptr %p
          call void @print(i32 %seen)
          ret void
        }
        define void @forward(ptr %q) {
          call void @peek(ptr %q)
          call void @look(ptr @slot)
          ret void
        }
        define void @peek(ptr writable dereferenceable(4) %p) {
          %seen = load i32, ptr %p
          call void @print(i32 %seen)
          ret void
        }";
    let facts_only = common::only("memory,readonly,captures");
    let is_only_read = |output: &str| {
        [output.contains("@slot = internal constant"), common::function(output, "forward").contains("readonly")]
    };
    assert_eq!(is_only_read(&optimize(&facts_only, source)), [false; 2]);
    assert_eq!(is_only_read(&optimize(&facts_only, &source.replace("writable ", ""))), [true; 2]);
}

#[test]
fn nocallback_says_nothing_about_a_callee_in_the_module() {
    let source = "
        declare void @elsewhere(ptr)
        define void @again(ptr %next) {
          call void %next(ptr %next) nocallback
          ret void
        }";
    assert!(!optimize(&all(), source).contains("norecurse"));
    assert!(optimize(&all(), &source.replace("void %next(", "void @elsewhere(")).contains("norecurse"));
}
