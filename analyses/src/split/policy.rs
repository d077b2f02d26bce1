//! Which calls get a copy of their callee's facts.

use std::fmt::Debug;

use ascribe_ir::{Call, Constant, Func, Ir};

/// The most values in a function that is copied for a reason of its own.
const SMALL_FUNCTION: usize = 120;
/// How many calls tell the contexts of a small module apart, and how deep wrappers are followed.
const DEPTH: usize = 64;

/// A call, as a [`ContextPolicy`] sees it. All ids are those of the module.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Calling<'a> {
    /// The module.
    pub ir: &'a Ir,
    /// The context of the caller.
    pub context: &'a [Call],
    /// The call.
    pub call: Call,
    /// One of its callees.
    pub callee: Func,
    /// How many values a copy of that adds.
    pub size: usize,
    /// Whether all that it returns is blocks from the heap, some of which it has had allocated.
    pub allocates: bool,
}

impl Calling<'_> {
    /// The caller's context and then this call, cut down to the last `length` calls.
    pub fn string(&self, length: usize) -> Vec<Call> {
        let mut string = [self.context, &[self.call]].concat();
        string.drain(..string.len().saturating_sub(length));
        string
    }
}

/// Chooses the contexts in which functions are analysed. Any choice is sound.
///
/// Copies are made breadth first from the entry points, until they have added 40,000 values or a quarter of the
/// module's, whichever is more. Further calls share the function itself.
///
/// ```
/// use ascribe_analyses::split::{Calling, ContextPolicy};
/// use ascribe_ir::Call;
///
/// #[derive(Debug)]
/// struct Getters;
///
/// impl ContextPolicy for Getters {
///     fn context(&self, calling: &Calling<'_>) -> Vec<Call> {
///         calling.string(usize::from(calling.ir.name(calling.callee).starts_with("get_")))
///     }
/// }
/// ```
pub trait ContextPolicy: Debug + Send + Sync {
    /// The callee's context. Calls that give it the same one share a copy, and an empty one is the function itself.
    fn context(&self, calling: &Calling<'_>) -> Vec<Call>;
}

/// Tells contexts apart by their last so many calls.
#[derive(Clone, Copy, Debug)]
pub struct CallStrings(pub usize);

impl ContextPolicy for CallStrings {
    fn context(&self, calling: &Calling<'_>) -> Vec<Call> {
        calling.string(self.0)
    }
}

/// Copies small functions that return new blocks, so that each call has a heap object of its own.
#[derive(Clone, Copy, Debug)]
pub struct AllocationWrappers;

impl ContextPolicy for AllocationWrappers {
    fn context(&self, calling: &Calling<'_>) -> Vec<Call> {
        calling.string(if calling.allocates && calling.size <= SMALL_FUNCTION { DEPTH } else { 0 })
    }
}

/// Copies small functions for the calls that pass a number or a function as a constant.
#[derive(Clone, Copy, Debug)]
pub struct ConstantArguments;

impl ContextPolicy for ConstantArguments {
    fn context(&self, calling: &Calling<'_>) -> Vec<Call> {
        let ir = calling.ir;
        let is_telling = |&argument: &ascribe_ir::Val| match ir.constant(ir.original(argument)) {
            Some(&Constant::Address(symbol, ..)) => ir[symbol].function.is_some(),
            stated => matches!(stated, Some(Constant::Number(_))),
        };
        calling.string(usize::from(calling.size <= SMALL_FUNCTION && ir.arguments(calling.call).iter().any(is_telling)))
    }
}

/// The default: long [`CallStrings`] in a module of up to 20,000 values, and in a larger one [`AllocationWrappers`]
/// and [`ConstantArguments`]. A recursion that no constant number leads into is unfolded only twice.
#[derive(Clone, Copy, Debug)]
pub struct Adaptive;

impl ContextPolicy for Adaptive {
    fn context(&self, calling: &Calling<'_>) -> Vec<Call> {
        match super::is_small(calling.ir) {
            true if is_aimless(calling) => Vec::new(),
            true => CallStrings(DEPTH).context(calling),
            false if calling.allocates => AllocationWrappers.context(calling),
            false => ConstantArguments.context(calling),
        }
    }
}

fn is_aimless(calling: &Calling<'_>) -> bool {
    let (ir, calls) = (calling.ir, || calling.context.iter().chain([&calling.call]));
    let has_number =
        |&call: &Call| ir.arguments(call).iter().any(|&argument| ir.integer(ir.original(argument)).is_some());
    calls().filter(|&&call| ir[call].caller == calling.callee).count() > 2 && !calls().any(has_number)
}
