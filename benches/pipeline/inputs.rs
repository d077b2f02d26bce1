//! The modules that are measured.

use std::env;
use std::path::Path;
use std::process::Command;

use ascribe::Module;
use ascribe_testkit::Shape;

pub struct Input {
    pub name: String,
    bitcode: Vec<u8>,
}

impl Input {
    fn new(name: &str, module: &Module<'_>) -> Self {
        Self { name: name.to_owned(), bitcode: module.to_bitcode() }
    }

    /// A copy of its own, to rewrite.
    pub fn read(&self) -> Module<'static> {
        Module::parse(&self.bitcode, &self.name).unwrap()
    }
}

/// A Rust program, and the modules that the user names.
pub fn real() -> Vec<Input> {
    let named = env::var_os("ASCRIBE_BENCH_MODULES").unwrap_or_default();
    let named = env::split_paths(&named).filter(|path| !path.as_os_str().is_empty()).map(|path| {
        let module = Module::open(&path).unwrap_or_else(|error| panic!("{error}"));
        Input::new(&path.file_stem().unwrap_or_default().to_string_lossy(), &module)
    });
    named.chain([rust_program()]).collect()
}

/// As rustc hands it to LLVM's optimiser, but in SSA form.
fn rust_program() -> Input {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus/drivers/collections.rs");
    let folder = tempfile::tempdir().unwrap();
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition=2021", "--emit=llvm-bc", "-O", "-Cno-prepopulate-passes", "-Ccodegen-units=1"]);
    assert!(rustc.arg(source).arg("--out-dir").arg(folder.path()).status().expect("rustc runs").success());
    let mut module = Module::open(folder.path().join("collections.bc")).unwrap_or_else(|error| panic!("{error}"));
    module.promote_allocas().unwrap();
    Input::new("collections", &module)
}

/// Each awkward shape, small enough for the slowest strategy and for LLVM's passes.
pub fn shapes() -> Vec<Input> {
    let generate = |shape: Shape| {
        let source = shape.generate(shape.full_size() / 30);
        Input::new(shape.name(), &Module::parse(source.as_bytes(), shape.name()).unwrap())
    };
    Shape::ALL.map(generate).into()
}
