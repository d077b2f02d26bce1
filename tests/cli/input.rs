//! Input as editors, shells and other systems deliver it, and input that is wrong.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::session::{Outcome, SAMPLE, Session};

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let session = Session::new();
    let variants = [SAMPLE.replace('\n', "\r\n"), format!("\u{feff}{SAMPLE}"), SAMPLE.trim_end().to_owned()];
    for arguments in ["opt -", "show -"] {
        let expected = session.pipe(SAMPLE, arguments);
        variants.iter().for_each(|variant| assert_eq!(session.pipe(variant, arguments).bytes(), expected.bytes()));
    }
}

#[test]
fn utf_16_is_named_as_the_cause() {
    for encode in [u16::to_le_bytes, u16::to_be_bytes] {
        let encoded: Vec<u8> = format!("\u{feff}{SAMPLE}").encode_utf16().flat_map(encode).collect();
        Session::new().pipe(encoded, "opt -").fails(1, "UTF-16");
    }
}

#[test]
fn names_that_are_not_utf_8_survive() {
    let source = b"; caf\xe9\ndefine i8 @\"caf\xe9\"() {\n  ret i8 1\n}\ndefine i8 @\"caf\xe8\"() {\n  ret i8 2\n}";
    let session = Session::new();
    session.pipe(source, "opt -S -").prints(r#"@"caf\E9"()"#).prints(r#"@"caf\E8"()"#);
    session.pipe(source, r#"explain - @"caf\E8":ret potential-values"#).prints("= {2}");
}

#[test]
fn an_empty_module_goes_through_every_command() {
    let session = Session::new();
    session.write("empty.ll", "");
    session.run("opt empty.ll -o empty.bc").bytes();
    session.run("show empty.bc").prints("source_filename");
    assert_eq!(session.run("show empty.ll --format json").json()["functions"], serde_json::json!([]));
    session.run("show empty.ll --format dot").prints("digraph");
    session.run("show empty.ll --format html").prints(r#""functions":[]"#);
    session.run("compare empty.ll --strategies worklist,seminaive").prints("agrees");
    session.run("explain empty.ll @f range").fails(2, "no function `@f`");
}

#[test]
fn any_file_name_will_do() {
    let session = Session::new();
    let names: [&[u8]; 6] = [b"two words.ll", b"-S", b"line\nbreak\"", b"caf\xe9.ll", b"text.bc", &[b'x'; 255]];
    for name in names.map(OsStr::from_bytes) {
        std::fs::write(session.path(name), SAMPLE).unwrap();
        Outcome::of(session.command("opt -S -o").arg(session.path(name)).arg("--").arg(name)).bytes();
        Outcome::of(session.command("show --").arg(name)).prints("@run").omits("ret i32 99");
        Outcome::of(session.command("compare --strategies wto --").arg(name)).prints("agrees");
    }
}

#[test]
fn text_and_bitcode_come_through_a_pipe() {
    let script = r#"cat sample.ll | "$0" opt - --only nounwind | "$0" opt - -S --only nosync"#;
    Session::new().shell(script).prints("nosync nounwind");
}

#[test]
fn typed_pointers_are_read() {
    let source = "define i8 @f(i8* %p) {\n  %v = load i8, i8* %p\n  ret i8 %v\n}";
    Session::new().pipe(source, "opt -S -").prints("load i8, ptr %p");
}

#[test]
fn bad_input_is_named_with_its_cause_and_the_old_output_stays() {
    let session = Session::new();
    let unordered = "define i32 @f() {\n  %a = add i32 %b, 1\n  %b = add i32 1, 1\n  ret i32 %a\n}\n";
    let debug_info = "!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"Debug Info Version\", i32 3}";
    session.write("source.c", "int main() {}");
    session.write("object.o", b"\x7fELF\x02\x01\x01\0\0\0");
    session.write("types.ll", "define i32 @f() {\n  ret i64 0\n}");
    session.write("cut.ll", &SAMPLE[..SAMPLE.find("ret i32 99").unwrap()]);
    session.write("invalid.ll", unordered);
    session.write("debug.ll", format!("{unordered}{debug_info}"));
    session.write("out.ll", "old");
    for (input, message) in [
        ("missing.ll", "missing.ll: No such file"),
        (".", ".: Is a directory"),
        ("source.c", "source.c:1:1: error: expected top-level entity"),
        ("object.o", "object.o: not LLVM IR"),
        ("types.ll", "types.ll:2:7: error: value doesn't match"),
        ("cut.ll", "cut.ll:38:3: error: found end of file"),
        ("invalid.ll", "invalid.ll: not valid IR: Instruction does not dominate all uses"),
        // With debug info, LLVM's reader runs the verifier itself and aborts.
        ("debug.ll", "debug.ll: LLVM cannot read this file"),
    ] {
        session.run(&format!("opt {input} -o out.ll")).fails(1, &format!("error: {message}"));
        assert_eq!(session.read("out.ll"), "old");
    }
}
