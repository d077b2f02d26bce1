//! Facts and explanations for people.

mod annotate;
pub(crate) mod compare;
pub(crate) mod dot;
mod explain;
mod export;
mod json;
mod names;
mod page;
mod speller;
mod text;
mod viewer;

pub(crate) use annotate::annotate;
pub(crate) use explain::Explainer;
pub(crate) use export::tables;
pub(crate) use json::json;
pub(crate) use names::{find_function, find_position, key_name, position_name};
pub(crate) use speller::Speller;
pub(crate) use text::text;
pub(crate) use viewer::viewer;
