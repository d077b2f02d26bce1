//! Reading the input and writing outputs.

use std::borrow::Cow;
use std::fs::{self, File, OpenOptions};
use std::io::{self, IsTerminal, Read, Write};
use std::mem::ManuallyDrop;
use std::path::Path;

use ascribe_ir::{MAX_INPUT_BYTES, Module, exit_on_crash};

use super::arguments::{Rewriting, Shared};
use super::{Failure, interrupt};

pub(super) fn is_standard(path: Option<&Path>) -> bool {
    path.is_none_or(|path| path == Path::new("-"))
}

/// What messages call an input.
pub(super) fn name(path: &Path) -> Cow<'_, str> {
    if is_standard(Some(path)) { "<stdin>".into() } else { path.to_string_lossy() }
}

/// A copy of an input that can be read only once, such as a pipe. One byte past the limit is enough to be refused.
pub(super) fn spool(path: &Path) -> Result<Option<File>, Failure> {
    let copy = |input: &mut dyn Read| {
        let mut file = tempfile::tempfile()?;
        io::copy(&mut input.take(MAX_INPUT_BYTES + 1), &mut file).map(|_| Some(file))
    };
    let spooled = match path {
        _ if is_standard(Some(path)) => copy(&mut io::stdin()),
        _ if path.is_file() => Ok(None),
        _ => File::open(path).and_then(|mut file| copy(&mut file)),
    };
    spooled.map_err(|cause| Failure::new(format_args!("{}: {cause}", name(path))))
}

/// The module is never freed: the process is about to end, and LLVM takes long to take one apart.
pub(super) fn read(path: &Path, shared: &Shared) -> Result<ManuallyDrop<Module<'static>>, Failure> {
    read_as(&name(path), path, shared)
}

/// The same, with the name that messages give to standard input.
pub(super) fn read_as(name: &str, path: &Path, shared: &Shared) -> Result<ManuallyDrop<Module<'static>>, Failure> {
    exit_on_crash(format!("error: {name}: LLVM cannot read this file, which is damaged or not valid IR"))?;
    let mut module = if is_standard(Some(path)) { Module::read(io::stdin().lock(), name) } else { Module::open(path) }?;
    exit_on_crash(format!(
        "error: {name}: stopped before writing anything; the file may be damaged, or memory may have run out"
    ))?;
    if module.is_all_optnone() {
        super::warn(format_args!(
            "{name}: every function is `optnone`, as plain `clang -O0` makes them, so none is analysed. Compile with \
             `clang -O0 -Xclang -disable-O0-optnone` or `clang -O2 -Xclang -disable-llvm-passes`, and pass --mem2reg here"
        ));
    }
    if shared.whole_program {
        module.internalize()?;
    }
    if shared.mem2reg {
        module.promote_allocas()?;
    }
    Ok(ManuallyDrop::new(module))
}

/// A terminal gets text, which it can show.
pub(super) fn write_module(module: &Module<'_>, files: &Rewriting) -> Result<(), Failure> {
    let path = files.output.as_deref();
    let as_text = files.text
        || path.and_then(Path::extension).is_some_and(|extension| extension == "ll")
        || is_standard(path) && io::stdout().is_terminal();
    write(path, &if as_text { module.to_text() } else { module.to_bitcode() })
}

/// A reader that closes the pipe has all it wants, which is no failure.
pub(super) fn write(path: Option<&Path>, bytes: &[u8]) -> Result<(), Failure> {
    let (name, written) = match path.filter(|_| !is_standard(path)) {
        Some(path) => (path.to_string_lossy(), replace(path, bytes)),
        None => ("standard output".into(), io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())),
    };
    match written {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::new(format_args!("cannot write {name}: {cause}")))
        }
        _ => Ok(()),
    }
}

/// Writes beside the file and renames, so that the old contents stay whole until the new ones are.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A device, a pipe and a link to nothing have no contents to keep, and must stay what they are.
    if existing.as_ref().map_or(path.is_symlink(), |file| !file.is_file()) {
        return fs::write(path, bytes);
    }
    // A link keeps pointing at the file, and a file that may not be written is not replaced either.
    let path = if existing.is_some() {
        OpenOptions::new().write(true).open(path).and_then(|_| path.canonicalize())?
    } else {
        std::path::absolute(path)?
    };
    // Made by hand, it gets the usual permissions, and errors do not name it.
    let create = |temporary: &Path| File::create_new(temporary);
    interrupt::put_off(|| {
        let file = tempfile::Builder::new().prefix(".ascribe").make_in(path.parent().unwrap_or(&path), create)?;
        if let Some(old) = existing {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().write_all(bytes)?;
        file.persist(&path).map(drop).map_err(|failure| failure.error)
    })
}
