//! Facts and explanations for people.

mod annotate;
pub(crate) mod compare;
mod explain;
mod names;
mod page;
mod text;

pub(crate) use annotate::annotate;
pub(crate) use explain::Explainer;
pub(crate) use names::{find_function, find_position, key_name};
pub(crate) use text::text;
