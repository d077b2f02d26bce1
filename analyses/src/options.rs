//! What users can choose about the built-in attributes.

use std::sync::Arc;

use crate::points_to::Library;
use crate::split::{Adaptive, ContextPolicy, Earlier};

/// The settings that rules see, as `given options: Options;`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The most constants in a set of potential values. At most [`Self::MAX_POTENTIAL_VALUES`] are kept.
    pub max_potential_values: u16,
    /// Whether phi folding may put an operation before a conditional branch, where some paths did not execute it.
    pub eager_phi_folding: bool,
    /// Whether to run everything, whatever it costs.
    pub deep: bool,
    /// Whether a call through a pointer is assumed to have its callee's signature, as C requires.
    pub typed_calls: bool,
    /// What functions outside the module do with pointers.
    pub library: Library,
    /// The contexts in which [`deep`](Self::deep) analyses functions.
    pub contexts: Arc<dyn ContextPolicy>,
    pub(crate) earlier: Arc<Earlier>,
}

impl Options {
    /// The limit on [`max_potential_values`](Self::max_potential_values). An operation is worked out for at most
    /// 2,048 choices of its operands.
    pub const MAX_POTENTIAL_VALUES: u16 = 1024;

    /// Whether these are the options that a split has returned with its result.
    #[doc(hidden)]
    pub fn has_split(&self) -> bool {
        self.earlier.split.is_some()
    }

    /// The same, for a solve that builds on an earlier one.
    pub(crate) fn after(&self, earlier: Earlier) -> Self {
        Self { earlier: Arc::new(earlier), ..self.clone() }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            max_potential_values: 7,
            eager_phi_folding: false,
            deep: false,
            typed_calls: false,
            library: Library::default(),
            contexts: Arc::new(Adaptive),
            earlier: Arc::default(),
        }
    }
}
