//! What makes a page small: each text is stored once, and the bulk is compressed.

use std::collections::HashMap;

use base64::Engine;
use serde::Serialize;

/// Higher levels take several times as long, for a few percent.
const COMPRESSION: u8 = 4;

/// An index into some [`Texts`].
pub(super) type Text = usize;

#[derive(Default)]
pub(super) struct Texts(HashMap<String, Text>);

impl Texts {
    pub fn add(&mut self, text: &str) -> Text {
        self.0.get(text).copied().unwrap_or_else(|| {
            self.0.insert(text.to_owned(), self.0.len());
            self.0.len() - 1
        })
    }

    /// The pair of these texts and the data that refers to them, as JSON, deflated, in Base64.
    pub fn pack(self, data: &impl Serialize) -> String {
        let mut texts = vec![String::new(); self.0.len()];
        self.0.into_iter().for_each(|(text, index)| texts[index] = text);
        let json = serde_json::to_vec(&(texts, data)).expect("there are no maps");
        base64::prelude::BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec(&json, COMPRESSION))
    }
}
