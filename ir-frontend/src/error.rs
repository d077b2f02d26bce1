//! What can go wrong with a module.

/// A failure to load LLVM, or to read or rewrite a module.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages show each field")]
pub enum Error {
    /// No LLVM 22 could be loaded.
    #[error(
        "cannot load LLVM 22: {0}\nInstall it (Debian and Ubuntu: `apt install libllvm22`), build with a Rust toolchain \
         that ships it (1.95 from rustup does), or set ASCRIBE_LLVM to the path of its shared library"
    )]
    NoLlvm(String),
    /// The file could not be read.
    #[error("{name}: {cause}")]
    #[non_exhaustive]
    Read { name: String, cause: std::io::Error },
    /// The input is past [`MAX_INPUT_BYTES`](crate::MAX_INPUT_BYTES).
    #[error("{name}: larger than the limit of {} MiB", crate::MAX_INPUT_BYTES >> 20)]
    #[non_exhaustive]
    TooLarge { name: String },
    /// The input is not IR that LLVM 22 reads. For text, the message has the line and column.
    #[error("{message}")]
    #[non_exhaustive]
    Parse { name: String, message: String },
    /// The input fails LLVM's verifier.
    #[error("{name}: not valid IR: {message}")]
    #[non_exhaustive]
    Invalid { name: String, message: String },
    /// A whole program was expected.
    #[error("{name}: defines no `main`, so it is not a whole program")]
    #[non_exhaustive]
    NoMain { name: String },
    /// The edits refer to another lowering than the module's latest, or the module has been edited since.
    #[error("these edits belong to an outdated lowering of the module")]
    StaleEdits,
    /// An edit does not fit its target. Nothing was changed.
    #[error("cannot apply {0}")]
    BadEdit(String),
    /// LLVM refused a request.
    #[error("{0}")]
    Llvm(String),
}
