//! Writing: the old output stays whole until the new one is.

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use ascribe::prelude::*;

use crate::common::{all, parse};
use crate::session::{Outcome, SAMPLE, Session};

fn mode(session: &Session, name: &str) -> u32 {
    fs::metadata(session.path(name)).unwrap().permissions().mode() & 0o777
}

#[test]
fn the_output_may_be_the_input() {
    let session = Session::new();
    let (expected, files) = (session.run("opt -S sample.ll"), session.files());
    session.run("opt sample.ll -o sample.ll").bytes();
    assert_eq!((&session.read("sample.ll")[..], session.files()), (expected.text(), files));
}

#[test]
fn an_old_file_keeps_its_permissions_and_a_new_one_follows_the_umask() {
    let session = Session::new();
    session.write("old.ll", "old");
    fs::set_permissions(session.path("old.ll"), Permissions::from_mode(0o664)).unwrap();
    session.shell(r#"umask 027; "$0" opt sample.ll -o old.ll && "$0" opt sample.ll -o new.ll"#).bytes();
    assert_eq!((mode(&session, "old.ll"), mode(&session, "new.ll")), (0o664, 0o640));
}

#[test]
fn a_link_stays_a_link() {
    let session = Session::new();
    session.write("old", "old");
    for (link, target) in [("to-old.ll", "old"), ("to-nothing.ll", "new")] {
        symlink(target, session.path(link)).unwrap();
        session.run(&format!("opt sample.ll -o {link}")).bytes();
        assert!(session.path(link).is_symlink() && session.read(target).contains("@run"));
    }
}

#[test]
fn a_device_and_a_named_pipe_stay_what_they_are() {
    let session = Session::new();
    assert_eq!(session.run("opt sample.ll -o /dev/null").bytes(), b"");
    session.shell(r#"mkfifo fifo; cat fifo & "$0" opt -S sample.ll -o fifo; wait"#).prints("@run");
    assert!(fs::metadata(session.path("fifo")).unwrap().file_type().is_fifo());
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let session = Session::new();
    for arguments in ["opt sample.ll", "show sample.ll", "explain sample.ll @run nounwind", "list", "completions bash"]
    {
        let (_, writer) = std::io::pipe().unwrap();
        let outcome = Outcome::of(session.command(arguments).stdout(writer));
        assert_eq!((outcome.status, &outcome.errors[..]), (Some(0), ""), "{arguments}");
    }
}

#[test]
fn a_full_disk_is_reported() {
    let session = Session::new();
    session.run("opt sample.ll -o /dev/full").fails(1, "cannot write /dev/full: No space left");
    let full = File::create("/dev/full").unwrap();
    Outcome::of(session.command("show sample.ll").stdout(full)).fails(1, "cannot write standard output: No space");
}

#[test]
fn a_write_that_fails_midway_leaves_the_input_whole_and_nothing_beside_it() {
    let session = Session::new();
    let files = session.files();
    session.shell(r#"ulimit -f 1; "$0" opt sample.ll -o sample.ll"#).fails(1, "cannot write sample.ll: File too large");
    assert_eq!((&session.read("sample.ll")[..], session.files()), (SAMPLE, files));
}

#[test]
fn an_unwritable_path_is_reported() {
    let session = Session::new();
    session.run("opt sample.ll -o missing/out.ll").fails(1, "cannot write missing/out.ll: No such file");
    session.run("opt sample.ll -o sample.ll/out.ll").fails(1, "cannot write sample.ll/out.ll: Not a directory");
    session.run("show sample.ll -o .").fails(1, "cannot write .: Is a directory");
}

#[test]
fn a_file_is_replaced_only_if_it_may_be_written() {
    let session = Session::new();
    fs::set_permissions(session.path("sample.ll"), Permissions::from_mode(0o444)).unwrap();
    // The superuser may.
    let may_write = File::options().write(true).open(session.path("sample.ll")).is_ok();
    let status = session.run("opt sample.ll -o sample.ll").status;
    assert_eq!((status, session.read("sample.ll") != SAMPLE), (Some(i32::from(!may_write)), may_write));
}

#[test]
fn an_interrupt_leaves_the_old_output_and_nothing_beside_it() {
    let session = Session::new();
    let files = session.files();
    let mut child = session.command("opt - -o sample.ll").stdin(Stdio::piped()).spawn().unwrap();
    // More than a pipe holds, so that the child is at work when this returns.
    let mut input = child.stdin.take().unwrap();
    input.write_all(&vec![b'\n'; 4 << 20]).unwrap();
    assert!(Command::new("sh").args(["-c", &format!("kill {}", child.id())]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().signal(), Some(signal_hook::consts::SIGTERM));
    assert_eq!((&session.read("sample.ll")[..], session.files()), (SAMPLE, files));
}

rules! {
    struct Careless;
    lattice careless(Val): bool;
}

impl AbstractAttribute for Careless {
    const NAME: &'static str = "careless";
    type Shown = careless;

    /// Uses a value where it is not defined.
    fn manifest(facts: &Facts, edits: &mut Edits<'_>) {
        let instructions: Vec<_> = facts.instructions().collect();
        edits.replace(instructions[0], ascribe::ir::Replacement::Value(instructions[2]));
    }
}

#[test]
fn output_that_fails_the_verifier_is_an_error_that_says_how_to_narrow_it_down() {
    let source =
        "define i8 @f(i8 %x) {\n  %a = add i8 %x, 1\n  %b = mul i8 %a, 3\n  %c = xor i8 %b, %x\n  ret i8 %c\n}";
    let ascribe = all().with::<Careless>().only(["careless"]).unwrap();
    let message = ascribe.optimize(&mut parse(source)).unwrap_err().to_string();
    assert!(message.contains("nothing was written") && message.contains("--only"), "{message}");
    assert!(message.contains("does not dominate"), "{message}");
}
