//! Reading the input and writing outputs.

use std::borrow::Cow;
use std::fs::{self, File, OpenOptions};
use std::io::{self, IsTerminal, Read, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use ascribe_ir::{MAX_INPUT_BYTES, Module, exit_on_crash, lift_watchdog};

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

/// For a command that only looks, and so may analyse `optnone` functions.
pub(super) fn read_to_look(path: &Path, shared: &Shared) -> Result<ManuallyDrop<Module<'static>>, Failure> {
    let mut module = open(&name(path), path, shared)?;
    module.analyze_optnone();
    prepared(module, shared)
}

/// The same, with the name that messages give to standard input.
pub(super) fn read_as(name: &str, path: &Path, shared: &Shared) -> Result<ManuallyDrop<Module<'static>>, Failure> {
    let module = open(name, path, shared)?;
    if module.is_all_optnone() {
        super::warn(format_args!(
            "{name}: every function is `optnone`, as plain `clang -O0` makes them, so none is analysed. Compile with \
             `clang -O0 -Xclang -disable-O0-optnone` or `clang -O2 -Xclang -disable-llvm-passes`, and pass --mem2reg here"
        ));
    }
    prepared(module, shared)
}

fn open(name: &str, path: &Path, shared: &Shared) -> Result<Module<'static>, Failure> {
    if shared.no_watchdog {
        lift_watchdog();
    }
    exit_on_crash(format!("error: {name}: LLVM cannot read this file"))?;
    let module = if is_standard(Some(path)) { Module::read(io::stdin().lock(), name) } else { Module::open(path) }?;
    exit_on_crash(format!("error: {name}: stopped before writing anything"))?;
    module.warnings().iter().for_each(|warning| super::warn(format_args!("{name}: {warning}")));
    Ok(module)
}

fn prepared(mut module: Module<'static>, shared: &Shared) -> Result<ManuallyDrop<Module<'static>>, Failure> {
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
        Some(path) => (path.to_string_lossy(), write_to(path, bytes)),
        None => ("standard output".into(), io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())),
    };
    match written {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::new(format_args!("cannot write {name}: {cause}")))
        }
        _ => Ok(()),
    }
}

/// A descriptor, such as `/dev/stdout`, is written where the shell has left it.
fn write_to(path: &Path, bytes: &[u8]) -> io::Result<()> {
    match descriptor(path) {
        Some(1) => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        Some(2) => io::stderr().write_all(bytes),
        Some(_) => OpenOptions::new().append(true).open(path)?.write_all(bytes),
        None => replace(path, bytes),
    }
}

/// A path and each that it links to in turn, as many as Linux follows.
fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(std::path::absolute(path).ok(), follow).take(40)
}

/// The open descriptor of this process that a path leads to, through any links.
fn descriptor(path: &Path) -> Option<u32> {
    let own = Path::new("/proc/self/fd").canonicalize().ok()?;
    let is_own = |link: &PathBuf| link.parent().and_then(|folder| folder.canonicalize().ok()).as_ref() == Some(&own);
    let link = links(path).find(is_own)?;
    link.file_name()?.to_str()?.parse().ok()
}

/// Whether writing one path would replace what the other holds, or is about to.
pub(super) fn collide(first: &Path, second: &Path) -> bool {
    let place = |path: &Path| {
        let is_replaced = !is_standard(Some(path)) && descriptor(path).is_none() && (path.is_file() || !path.exists());
        let end = links(path).last()?;
        Some(end.parent()?.canonicalize().ok()?.join(end.file_name()?)).filter(|_| is_replaced)
    };
    place(first).is_some_and(|first| Some(first) == place(second))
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
