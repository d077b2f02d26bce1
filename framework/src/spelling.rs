//! Lets whoever knows the ids in a value's `Debug` text give them better names.

use std::cell::RefCell;
use std::fmt;

use crate::AnyKey;

/// Holds an id's place in the text. It is a noncharacter, which is set aside for such use.
const MARK: char = '\u{fdd0}';

thread_local! {
    /// The ids that have been printed, while [`with_names`] runs.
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
    let outer = PRINTED.replace(Some(Vec::new()));
    let text = print();
    let printed = PRINTED.replace(outer).unwrap_or_default();
    if printed.is_empty() {
        return text;
    }
    let spell = |(position, part): (usize, &str)| {
        let id = part.parse().ok().filter(|_| position % 2 == 1).and_then(|number: usize| printed.get(number));
        id.map_or_else(|| part.to_owned(), |&id| name(id))
    };
    text.split(MARK).enumerate().map(spell).collect()
}

#[doc(hidden)]
pub fn write_id(f: &mut fmt::Formatter<'_>, id: AnyKey, prefix: &str, index: u32) -> fmt::Result {
    PRINTED.with_borrow_mut(|printed| match printed {
        Some(printed) => {
            printed.push(id);
            write!(f, "{MARK}{}{MARK}", printed.len() - 1)
        }
        None => write!(f, "{prefix}{index}"),
    })
}
