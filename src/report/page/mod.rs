//! A self-contained HTML page, which a script draws from embedded JSON.

use serde::Serialize;

/// Only `data` may hold text from the input. The scripts put it into the document as text, never as markup.
pub(super) fn page(title: &'static str, style: &'static str, script: &'static str, data: &impl Serialize) -> String {
    // Without a `<`, nothing can end the element that holds it.
    let data = serde_json::to_string(data).expect("all keys are strings").replace('<', "\\u003c");
    format!(
        include_str!("page.html"),
        title = title,
        base_style = include_str!("base.css"),
        style = style,
        data = data,
        base_script = include_str!("base.js"),
        script = script,
    )
}
