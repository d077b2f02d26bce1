//! Facts and explanations for people.

mod annotate;
pub(crate) mod compare;
pub(crate) mod dot;
mod explain;
mod json;
mod names;
mod page;
mod text;
mod viewer;

pub(crate) use annotate::annotate;
pub(crate) use explain::Explainer;
pub(crate) use json::json;
pub(crate) use names::{find_function, find_position, key_name, position_name};
pub(crate) use text::text;
pub(crate) use viewer::viewer;
