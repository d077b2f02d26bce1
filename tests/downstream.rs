//! Crates outside the checkout that depend on Ascribe. Each builds it anew, so run these with `-- --ignored`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
const VERSION: &str = env!("CARGO_PKG_VERSION");
const TUTORIAL: &str = include_str!("../docs/tutorial.md");
const LIBRARIES: [&str; 5] = ["ascribe-analyses", "ascribe-arith", "ascribe-framework", "ascribe-ir", "ascribe-macros"];

/// Standard output and standard error.
#[track_caller]
fn succeed(command: &mut Command) -> [String; 2] {
    let output = command.output().unwrap();
    let texts = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{command:?}\n{}", texts[1]);
    texts
}

/// Shared and kept, so that other people's crates are built once.
fn target() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("downstream")
}

/// An empty directory whose path is the same in each run, so that a new build replaces the last.
fn emptied(name: &str) -> PathBuf {
    let directory = target().join(name);
    _ = fs::remove_dir_all(&directory);
    fs::create_dir_all(&directory).unwrap();
    directory
}

fn cargo(directory: impl AsRef<Path>, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(directory).args(arguments.split_whitespace());
    command.env("CARGO_TARGET_DIR", target()).env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_TERM_COLOR", "never");
    command
}

fn tutorial_block(language: &str) -> &'static str {
    TUTORIAL.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0
}

struct Crate {
    directory: TempDir,
    name: &'static str,
}

impl Crate {
    /// `dependencies` ends its manifest.
    fn new(name: &'static str, dependencies: &str, main: &str) -> Self {
        let new = Self { directory: tempfile::tempdir().unwrap(), name };
        fs::create_dir(new.directory.path().join("src")).unwrap();
        new.write(
            "Cargo.toml",
            &format!("[package]\nname = {name:?}\nedition = \"2024\"\n[dependencies]\n{dependencies}"),
        );
        new.write("Cargo.lock", include_str!("../Cargo.lock"));
        new.write("src/main.rs", main);
        new
    }

    fn of_the_tutorial(name: &'static str, dependencies: &str) -> Self {
        let new = Self::new(name, dependencies, tutorial_block("rust,no_run"));
        new.write("count.ll", tutorial_block("llvm"));
        new
    }

    fn write(&self, file: &str, contents: &str) {
        fs::write(self.directory.path().join(file), contents).unwrap();
    }

    /// Returns the crates that had to be compiled.
    fn build(&self) -> Vec<String> {
        let [_, log] = succeed(&mut cargo(&self.directory, "build"));
        assert!(!log.contains("src/main.rs"), "the user's code draws a warning:\n{log}");
        log.lines().filter_map(|line| Some(line.trim().strip_prefix("Compiling ")?.split(' ').next()?.into())).collect()
    }

    /// Runs a copy of the binary, away from cargo and with no environment.
    fn run(&self, arguments: &str) -> String {
        let binary = self.directory.path().join(self.name);
        succeed(Command::new("cp").arg(target().join("debug").join(self.name)).arg(&binary));
        let [output, _] =
            succeed(Command::new(binary).env_clear().current_dir(&self.directory).args(arguments.split_whitespace()));
        output
    }

    fn keeps_the_alarm(&self, flags: &str) -> bool {
        self.run(&format!("opt -S count.ll {flags}")).contains("call void @alarm")
    }

    fn assert_that_its_attribute_works(&self) {
        self.build();
        assert!(self.keeps_the_alarm("--skip congruence") && !self.keeps_the_alarm(""));
    }
}

#[test]
#[ignore = "builds Ascribe again"]
fn the_tutorial_works_and_editing_a_rule_rebuilds_only_the_users_crate() {
    let user = Crate::of_the_tutorial("by-path", &format!("ascribe = {{ path = {CHECKOUT:?} }}"));
    user.assert_that_its_attribute_works();
    let commands = TUTORIAL.lines().filter_map(|line| line.strip_prefix("cargo run -- ")?.split(" #").next());
    let printed: String = commands.map(|arguments| user.run(arguments)).collect();
    assert!(printed.contains("congruence(1)") && printed.contains("It is a sum that does not wrap"), "{printed}");
    assert!(user.run("compare count.ll").contains("congruence"));

    user.write("src/main.rs", &tutorial_block("rust,no_run").replace("Flags::NSW", "Flags::all()"));
    assert_eq!(user.build(), ["by-path"]);
    assert!(user.keeps_the_alarm(""), "the edited rule no longer applies");
}

#[test]
#[ignore = "builds Ascribe again"]
fn a_crate_can_depend_on_a_git_url() {
    // A new repository has the working tree's changes, and needs none round the checkout.
    let repository = emptied("repository");
    let git = |arguments: &str| {
        let mut command = Command::new("git");
        command.current_dir(&repository).args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]);
        succeed(command.args(arguments.split(' ')).env("GIT_DIR", ".git").env("GIT_WORK_TREE", CHECKOUT));
    };
    ["init --quiet", "add --all", "commit --quiet --message=snapshot"].into_iter().for_each(git);
    let url = format!("file://{}", repository.display());
    Crate::of_the_tutorial("by-git", &format!("ascribe = {{ git = {url:?} }}")).assert_that_its_attribute_works();
}

#[test]
#[ignore = "builds Ascribe again"]
fn a_crate_can_depend_on_the_packaged_crates() {
    let unpublished = ["ascribe-capi", "ascribe-python", "xtask"].map(|name| ["--exclude", name]);
    succeed(cargo(CHECKOUT, "package --workspace --allow-dirty --no-verify").args(unpublished.as_flattened()));
    let unpacked = emptied("unpacked");
    let mut dependencies = format!("ascribe = {VERSION:?}\n[patch.crates-io]\n");
    for name in LIBRARIES.into_iter().chain(["ascribe"]) {
        let archive = target().join(format!("package/{name}-{VERSION}.crate"));
        // With the archive's fixed dates, cargo would take an older build for fresh.
        succeed(Command::new("tar").arg("-xmzf").arg(archive).current_dir(&unpacked));
        let path = unpacked.join(format!("{name}-{VERSION}"));
        for file in ["LICENSE-MIT", "LICENSE-APACHE", "README.md"] {
            assert!(path.join(file).is_file(), "{name} lacks {file}");
        }
        dependencies += &format!("{name} = {{ path = {path:?} }}\n");
    }
    Crate::of_the_tutorial("by-package", &dependencies).assert_that_its_attribute_works();
}

#[test]
#[ignore = "builds Ascribe again, and needs LLVM 22's development files"]
fn an_inkwell_host_has_its_own_module_rewritten() {
    let (_, dependencies) = include_str!("../examples/inkwell-host/Cargo.toml").split_once("[dependencies]").unwrap();
    let main = include_str!("../examples/inkwell-host/src/main.rs");
    let host = Crate::new("inkwell-host", &dependencies.replace("\"../..\"", &format!("{CHECKOUT:?}")), main);
    host.build();
    let output = host.run("");
    assert!(output.contains("; @size returns {1, 3}") && output.contains("ret i1 false"), "{output}");
}
