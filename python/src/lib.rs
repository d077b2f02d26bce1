//! `ascribe._native`, which the Python package wraps. `ascribe/_native.pyi` declares what is here.

mod analysis;
mod error;
mod module;
mod settings;
mod values;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::analysis::Analysis;
    #[pymodule_export]
    use crate::error::{Error, InputError, InternalError, NoLlvmError, UnknownNameError};
    #[pymodule_export]
    use crate::module::Module;
    #[pymodule_export]
    use crate::settings::Settings;
}
