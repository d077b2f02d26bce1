//! `ascribe show`.

use super::arguments::{Show, ShowFormat};
use super::{Failure, files, warn_of_budget};
use crate::{Ascribe, report};

pub(super) fn show(ascribe: Ascribe, arguments: &Show) -> Result<(), Failure> {
    let ascribe = arguments.shared.configure(ascribe)?;
    let mut module = files::read(&arguments.input, &arguments.shared)?;
    let analysis = ascribe.analyze(&mut module)?;
    warn_of_budget(&analysis.statistics);
    let listing = module.listing(analysis.ir())?;
    let only =
        arguments.function.as_ref().map(|name| report::find_function(analysis.ir(), &listing, name)).transpose()?;
    let lines = report::annotate(&analysis, &listing, only);
    let rendered = match arguments.format {
        ShowFormat::Text => report::text(&lines, &listing),
    };
    files::write(arguments.output.as_deref(), rendered.as_bytes())
}
