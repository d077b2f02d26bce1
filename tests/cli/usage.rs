//! Help, `list`, completions, mistakes in the arguments, and the environment.

use ascribe::Ascribe;

use crate::session::{Outcome, Session};

#[test]
fn help_names_every_command_and_the_version_is_the_crates() {
    let session = Session::new();
    let help = session.run("--help");
    for command in ["opt", "show", "explain", "check", "export", "compare", "instrument", "list", "completions"] {
        help.prints(&format!("\n  {command} "));
        session.run(&format!("{command} --help")).prints(&format!("Usage: ascribe {command}"));
    }
    help.omits("measure");
    session.run("--version").prints(env!("CARGO_PKG_VERSION"));
}

#[test]
fn the_manual_names_every_flag() {
    let (session, manual) = (Session::new(), include_str!("../../docs/command-line.md"));
    let flags = regex::Regex::new("--[a-z][-a-z0-9]+").unwrap();
    for command in ["opt", "show", "explain", "check", "export", "compare", "instrument"] {
        let help = session.run(&format!("{command} --help"));
        for flag in flags.find_iter(help.text()) {
            assert!(manual.contains(flag.as_str()), "{} of {command}", flag.as_str());
        }
    }
}

#[test]
fn list_has_every_name_that_the_flags_take() {
    let list = Session::new().run("list");
    let strategies = ascribe::framework::strategy::built_in();
    let is_listed = |name: &str| _ = list.prints(&format!("\n  {name} "));
    Ascribe::new().names().for_each(is_listed);
    strategies.iter().for_each(|strategy| is_listed(strategy.name()));
}

#[test]
fn bad_usage_has_status_2() {
    let session = Session::new();
    session.run("").fails(2, "Usage:");
    session.run("opt").fails(2, "<INPUT>");
    session.run("opt sample.ll --mem2rag").fails(2, "--mem2reg");
    session.run("show sample.ll --format pdf").fails(2, "text, json, dot, html");
    session.run("opt sample.ll --max-steps many").fails(2, "--max-steps");
    session.run("compare sample.ll --runs 0").fails(2, "--runs");
}

#[test]
fn mistyped_names_get_suggestions_before_the_input_is_read() {
    let session = Session::new();
    session.run("opt missing.ll --only nonull").fails(2, "did you mean `nonnull`?");
    session.run("opt missing.ll --skip range,jump-treading").fails(2, "did you mean `jump-threading`?");
    session
        .run("show missing.ll --strategy semi-naive")
        .fails(2, "no strategy `semi-naive`; did you mean `seminaive`?");
    session.run("opt missing.ll --only xyzzy").fails(2, "no attribute or rewrite `xyzzy`\n");
}

#[test]
fn completions_know_the_flags() {
    let session = Session::new();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        session.run(&format!("completions {shell}")).prints("max-potential-values").prints("ascribe");
    }
}

#[test]
fn an_empty_environment_is_enough() {
    let mut command = Session::new().command("opt - -S");
    command.current_dir("/").env_clear().envs(std::env::var_os("ASCRIBE_LLVM").map(|path| ("ASCRIBE_LLVM", path)));
    Outcome::of(&mut command).prints("source_filename");
}

#[test]
fn without_llvm_the_message_says_what_to_install() {
    let session = Session::new();
    let with_library = |path, arguments| Outcome::of(session.command(arguments).env("ASCRIBE_LLVM", path));
    with_library("./missing.so", "opt sample.ll").fails(1, "cannot load LLVM 22: ./missing.so");
    with_library("./sample.ll", "opt sample.ll").fails(1, "apt install libllvm22");
    with_library("./missing.so", "list").prints("nonnull");
}
