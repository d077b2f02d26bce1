//! The columns of rows and keys, for those who print them without knowing their types.

use std::any::Any;
use std::fmt::{self, Debug};

/// One column of a row or of a key. It prints as its value does, or as `_` if that has no `Debug`.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    value: &'a dyn Any,
    printable: Option<&'a dyn Debug>,
}

impl<'a> Field<'a> {
    pub(crate) fn new(value: &'a dyn Any, printable: &'a dyn Debug) -> Self {
        Self { value, printable: Some(printable) }
    }

    /// The value, if it is a `T`.
    pub fn downcast<T: 'static>(self) -> Option<&'a T> {
        self.value.downcast_ref()
    }
}

impl Debug for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.printable {
            Some(value) => value.fmt(f),
            None => f.write_str("_"),
        }
    }
}

/// Makes a [`Field`]: the inherent method hides the trait's where it applies.
pub struct Column<'a, T>(pub &'a T);

impl<'a, T: Any + Debug> Column<'a, T> {
    pub fn field(self) -> Field<'a> {
        Field::new(self.0, self.0)
    }
}

pub trait NotPrintable<'a> {
    fn field(self) -> Field<'a>;
}

impl<'a, T: Any> NotPrintable<'a> for Column<'a, T> {
    fn field(self) -> Field<'a> {
        Field { value: self.0, printable: None }
    }
}
