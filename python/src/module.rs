//! A module that any Python thread may use.

use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::prelude::*;

use crate::error::{InternalError, Outcome, detached};

struct Owned {
    module: ascribe::Module<'static>,
    is_whole_program: bool,
    wants_mem2reg: bool,
    /// A change failed halfway.
    is_broken: bool,
}

// SAFETY: the module was read, not borrowed, so it has an LLVM context to itself. LLVM ties no context to a thread.
#[allow(unsafe_code, reason = "Python moves objects between threads")]
unsafe impl Send for Owned {}

#[pyclass(frozen, module = "ascribe._native")]
pub struct Module(Mutex<Owned>);

impl Module {
    fn prepared(mut module: ascribe::Module<'static>, mem2reg: bool, is_whole_program: bool) -> Outcome<Self> {
        if is_whole_program {
            module.internalize()?;
        }
        if mem2reg {
            module.promote_allocas()?;
        }
        Ok(Self(Mutex::new(Owned { module, is_whole_program, wants_mem2reg: mem2reg, is_broken: false })))
    }

    /// Call this only while detached: whoever holds the lock may be waiting for the interpreter.
    fn locked<T>(&self, work: impl FnOnce(&mut Owned) -> Outcome<T>) -> Outcome<T> {
        let owned = self.0.lock().ok().filter(|owned| !owned.is_broken);
        work(&mut *owned.ok_or_else(|| InternalError::new_err("an earlier error left this module unusable"))?)
    }

    pub fn look<T>(&self, work: impl FnOnce(&mut ascribe::Module<'static>) -> Result<T, ascribe::Error>) -> Outcome<T> {
        self.locked(|owned| Ok(work(&mut owned.module)?))
    }

    pub fn change<T>(
        &self,
        work: impl FnOnce(&mut ascribe::Module<'static>) -> Result<T, ascribe::Error>,
    ) -> Outcome<T> {
        self.locked(|owned| Ok(work(&mut owned.module).inspect_err(|_| owned.is_broken = true)?))
    }

    /// A copy that is never rewritten, so `optnone` functions can be analysed too.
    pub fn copy_to_look_at(&self) -> Outcome<Self> {
        self.locked(|owned| {
            let mut copy = ascribe::Module::parse(&owned.module.to_bitcode(), owned.module.name())?;
            copy.analyze_optnone();
            Self::prepared(copy, owned.wants_mem2reg, owned.is_whole_program)
        })
    }
}

#[pymethods]
impl Module {
    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf, mem2reg: bool, whole_program: bool) -> Outcome<Self> {
        detached(py, || Self::prepared(ascribe::Module::open(path)?, mem2reg, whole_program))
    }

    #[staticmethod]
    fn parse(py: Python<'_>, source: &[u8], name: &str, mem2reg: bool, whole_program: bool) -> Outcome<Self> {
        detached(py, || Self::prepared(ascribe::Module::parse(source, name)?, mem2reg, whole_program))
    }

    fn name(&self, py: Python<'_>) -> Outcome<String> {
        detached(py, || self.look(|module| Ok(module.name().to_owned())))
    }

    fn warnings(&self, py: Python<'_>) -> Outcome<Vec<String>> {
        detached(py, || self.look(|module| Ok(module.warnings().to_vec())))
    }

    fn to_text(&self, py: Python<'_>) -> Outcome<Vec<u8>> {
        detached(py, || self.look(|module| Ok(module.to_text())))
    }

    fn to_bitcode(&self, py: Python<'_>) -> Outcome<Vec<u8>> {
        detached(py, || self.look(|module| Ok(module.to_bitcode())))
    }
}
