//! Why no rule speaks of a position.

use ascribe_framework::AnyKey;
use ascribe_framework::explain::CellView;
use ascribe_ir::{Func, Ir, Kind, Site, Val};

use super::Explainer;
use crate::report::names::site_of;

impl Explainer<'_> {
    pub(super) fn uncovered_cell(&self, cell: CellView<'_>) -> String {
        self.uncovered(self.speller.origin(cell.name().key).0)
    }

    /// Why no rule covers a key, as far as the IR shows.
    fn uncovered(&self, key: AnyKey) -> String {
        let ir = self.analysis.ir();
        let body = |function| {
            untrusted(ir, function).map(|reason| format!("{} {reason}", self.listing.function_name(ir, function)))
        };
        let callee = |call: ascribe_ir::Call| ir[call].callee.map_or(Some("the callee is not known".to_owned()), body);
        let reason = match (site_of(key), key.downcast::<Val>()) {
            (Some(Site::Function(function)), _) => body(function),
            (Some(Site::Call(call)), _) => callee(call),
            (_, Some(value)) if value == Val::outside() => Some("it is passed to code that is not known".to_owned()),
            (_, Some(value)) => match (ir[value].kind, ir.function_of(value)) {
                (Kind::Part(_), _) => Some(self.uncovered(AnyKey::new(ir.operands(value)[0]))),
                (Kind::Argument(_), Some(function)) => body(function).or_else(|| self.open(function)),
                (Kind::Returned, Some(function)) => body(function),
                (Kind::Call(call) | Kind::Passed(call, _), _) => callee(call),
                (Kind::Load(..), _) => Some("it is loaded from memory whose contents are not followed".to_owned()),
                (Kind::Constant(_), _) => Some("the constant has no better description".to_owned()),
                (Kind::Contents, _) => Some("the contents of this memory are not followed".to_owned()),
                _ => None,
            },
            _ => None,
        };
        reason.unwrap_or_else(|| "no enabled rule covers this position, and the IR states nothing".to_owned())
    }

    fn open(&self, function: Func) -> Option<String> {
        let (ir, closed) = (self.analysis.ir(), self.analysis.solution().rows::<ascribe_analyses::support::closed>()?);
        let how = if ir[ir[function].symbol].exposed {
            "is visible outside the module or named in data"
        } else {
            "has its address passed on"
        };
        (!closed.contains(&(function,)))
            .then(|| format!("{} {how}, so not all its callers are known", self.listing.function_name(ir, function)))
    }
}

fn untrusted(ir: &Ir, function: Func) -> Option<&'static str> {
    match &ir[function] {
        known if known.exact => None,
        known if !known.has_body() => Some("is only declared here"),
        known if !known.editable => Some("is `optnone`, `naked` or a coroutine, so its body is left alone"),
        _ => Some("has a body that may be replaced at link time"),
    }
}
