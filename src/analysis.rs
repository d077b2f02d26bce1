//! The facts of one module, and the edits that follow from them.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use ascribe_analyses::{AttributeInfo, Edits, Facts};
use ascribe_framework::spelling::Marks;
use ascribe_ir::{Edit, Ir, Listing, Module, Position};
use rayon::ThreadPool;
use rayon::prelude::*;

use crate::pipeline::within;
use crate::report::{Explainer, Speller, find_position};
use crate::{Error, Statistics};

/// The result of [`Ascribe::analyze`](crate::Ascribe::analyze). It dereferences to its [`Facts`].
///
/// ```
/// use ascribe::ir::Edit;
/// use ascribe::prelude::*;
///
/// let source = "define i8 @low(i8 %x) {\n  %bits = and i8 %x, 3\n  ret i8 %bits\n}";
/// let mut module = Module::parse(source.as_bytes(), "example.ll")?;
/// let analysis = Ascribe::new().analyze(&mut module)?;
///
/// let bits = analysis.position(&module, "@low:%bits")?;
/// assert_eq!(analysis.at::<range>(bits), Some(Range::wrapped(&Int::new(8, 0), &Int::new(8, 4))));
///
/// let attributes_only = analysis.edits().into_iter().filter(|edit| matches!(edit, Edit::Add(..)));
/// module.apply(analysis.ir(), attributes_only)?;
/// module.verify()?;
/// # Ok::<(), ascribe::Error>(())
/// ```
pub struct Analysis {
    pub(crate) facts: Facts,
    /// Those that are switched on.
    pub(crate) attributes: Vec<AttributeInfo>,
    /// The names of those that are not built in.
    pub(crate) added: Vec<&'static str>,
    pub(crate) statistics: Statistics,
    pub(crate) pool: Option<ThreadPool>,
}

impl fmt::Debug for Analysis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Analysis").field("statistics", &self.statistics).finish_non_exhaustive()
    }
}

impl Deref for Analysis {
    type Target = Facts;

    fn deref(&self) -> &Facts {
        &self.facts
    }
}

impl Analysis {
    /// The edits of all attributes, for [`Module::apply`]. Jump threading and phi folding are not among them: they
    /// work on the module as these edits leave it.
    pub fn edits(&self) -> Vec<Edit> {
        self.edits_by_attribute().into_iter().flat_map(|(_, edits)| edits).collect()
    }

    /// The same edits, under the name of the attribute that asks for them.
    pub fn edits_by_attribute(&self) -> Vec<(&'static str, Vec<Edit>)> {
        let manifest = |attribute: &AttributeInfo| {
            let mut edits = Edits::new(&self.facts);
            (attribute.manifest)(&self.facts, &mut edits);
            (attribute.name, edits.finish())
        };
        let all = || self.attributes.par_iter().with_max_len(1).map(manifest).collect();
        within(self.pool.as_ref(), all)
    }

    /// The position that `@f`, `@f:%x`, `@f:%block` or `@f:ret` names. This prints the module, so it is slow.
    pub fn position(&self, module: &Module<'_>, name: &str) -> Result<Position, Error> {
        find_position(self.ir(), &module.listing(self.ir())?, name)
    }

    /// The text that `print` makes, in which each id that it prints with `{:?}` is spelled as the IR names it.
    ///
    /// ```
    /// use ascribe::prelude::*;
    ///
    /// let mut module = Module::parse(b"define i8 @id(i8 %x) { ret i8 %x }", "id.ll")?;
    /// let analysis = Ascribe::new().analyze(&mut module)?;
    /// let (ir, listing) = (analysis.ir(), module.listing(analysis.ir())?);
    /// let parameters: Vec<Val> = ir.functions().flat_map(|function| ir[function].parameters()).collect();
    /// assert_eq!(analysis.with_names(&listing, || format!("{parameters:?}")), "[@id:%x]");
    /// # Ok::<(), ascribe::Error>(())
    /// ```
    pub fn with_names(&self, listing: &Listing, print: impl FnOnce() -> String) -> String {
        Speller::new(self, listing).text(print)
    }

    /// As [`describe`](Self::describe), with the IR's names in place of ids, as `ascribe show` prints it.
    pub fn describe_by_name(&self, listing: &Listing, position: Position) -> Vec<(&'static str, String)> {
        let (mut said, marks) = Marks::collect(|| self.describe(position));
        said.iter_mut().for_each(|(_, fact)| Speller::new(self, listing).marked(&marks, fact));
        said
    }

    /// What each attribute has to say about a position.
    pub fn describe(&self, position: Position) -> Vec<(&'static str, String)> {
        let said = self
            .attributes
            .iter()
            .map(|attribute| Some((attribute.name, (attribute.describe)(&self.facts, position)?)));
        said.flatten().collect()
    }

    /// Why an attribute has its value at a position, as `ascribe explain` prints it. The analysis has to be made with
    /// [`explanations`](crate::Ascribe::explanations).
    pub fn explain(&self, module: &Module<'_>, position: Position, attribute: &str) -> Result<String, Error> {
        let listing = module.listing(self.ir())?;
        Ok(Explainer::new(self, &listing).explain(position, attribute)?.to_string())
    }

    /// What the solve cost and found.
    pub fn statistics(&self) -> Statistics {
        let mut statistics = self.statistics.clone();
        statistics.count_facts(self.solution());
        statistics
    }

    /// Frees the cells, on another thread if there is one.
    pub(crate) fn into_ir_and_pool(self) -> (Arc<Ir>, Option<ThreadPool>) {
        let (ir, facts) = (self.facts.shared_ir(), self.facts);
        if let Some(pool) = self.pool.as_ref().filter(|pool| pool.current_num_threads() > 1) {
            pool.spawn(|| drop(facts));
        }
        (ir, self.pool)
    }
}
