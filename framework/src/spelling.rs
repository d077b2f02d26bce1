//! Lets whoever knows the ids in a value's `Debug` text give them better names.

use std::cell::RefCell;
use std::fmt;

use crate::AnyKey;

/// Holds an id's place in the text. It is a noncharacter, which is set aside for such use.
const MARK: char = '\u{fdd0}';

thread_local! {
    /// One id of each type that has been printed, while [`Marks::collect`] runs.
    static PRINTED: RefCell<Option<Vec<AnyKey>>> = const { RefCell::new(None) };
}

/// The text that `print` makes, in which each id of a type from [`ids!`](crate::ids) is spelled by `name`.
///
/// ```
/// use ascribe_framework::{Key, ids, spelling::with_names};
///
/// ids! { Node = "n"; }
/// let path = [Node::from_index(1), Node::from_index(0)];
/// let name = |key: ascribe_framework::AnyKey| ["start", "end"][key.downcast::<Node>().unwrap().index() as usize].into();
/// assert_eq!(format!("{path:?}"), "[n1, n0]");
/// assert_eq!(with_names(|| format!("{path:?}"), name), "[end, start]");
/// ```
pub fn with_names(print: impl FnOnce() -> String, name: impl Fn(AnyKey) -> String) -> String {
    let (text, marks) = Marks::collect(print);
    if marks.0.is_empty() { text } else { marks.spell(&text, name) }
}

/// The two halves of [`with_names`], for work that makes several texts.
#[derive(Debug)]
pub struct Marks(Vec<AnyKey>);

impl Marks {
    /// Does some work, in which each id that this thread prints leaves a mark in its place. Equal ids leave equal marks.
    pub fn collect<T>(work: impl FnOnce() -> T) -> (T, Self) {
        /// Ends the marking even if the work panics.
        struct Restore(Option<Vec<AnyKey>>);

        impl Drop for Restore {
            fn drop(&mut self) {
                PRINTED.set(self.0.take());
            }
        }

        let _outer = Restore(PRINTED.replace(Some(Vec::new())));
        (work(), Self(PRINTED.take().unwrap_or_default()))
    }

    /// A text from that work, with a name in place of each mark.
    pub fn spell(&self, text: &str, mut name: impl FnMut(AnyKey) -> String) -> String {
        let id = |mark: &str| {
            let (kind, index) = mark.split_once(':')?;
            Some(AnyKey { index: index.parse().ok()?, ..*self.0.get(kind.parse::<usize>().ok()?)? })
        };
        let spell = |(position, part): (usize, &str)| {
            id(part).filter(|_| position % 2 == 1).map_or_else(|| part.to_owned(), &mut name)
        };
        text.split(MARK).enumerate().map(spell).collect()
    }
}

#[doc(hidden)]
pub fn write_id(f: &mut fmt::Formatter<'_>, id: AnyKey, prefix: &str, index: u32) -> fmt::Result {
    PRINTED.with_borrow_mut(|printed| match printed {
        Some(printed) => {
            let kind = printed.iter().position(|other| other.of.id() == id.of.id()).unwrap_or_else(|| {
                printed.push(id);
                printed.len() - 1
            });
            write!(f, "{MARK}{kind}:{index}{MARK}")
        }
        None => write!(f, "{prefix}{index}"),
    })
}
