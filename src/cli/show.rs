//! `ascribe show`.

use super::arguments::{Show, ShowFormat};
use super::check::claims;
use super::{Failure, explainable, files, warn, warn_of_budget};
use crate::Ascribe;
use crate::report::{self, Explainer, dot};

pub(super) fn show(ascribe: Ascribe, arguments: &Show) -> Result<(), Failure> {
    if arguments.cell.is_some() && arguments.format != ShowFormat::Dot {
        return Err(Failure::usage("--cell needs `--format dot`; `ascribe explain` prints the same as text"));
    }
    let explains = arguments.cell.is_some() || arguments.format == ShowFormat::Html;
    let ascribe = arguments.shared.configure(ascribe)?.explanations(explains);
    let claims = claims(&arguments.claiming)?;
    let mut module = files::read_to_look(&arguments.input, &arguments.shared)?;
    let ascribe = ascribe.with_claims(&mut module, &claims);
    let analysis = ascribe.analyze(&mut module)?;
    claims.missing(analysis.ir()).iter().for_each(warn);
    warn_of_budget(&analysis.statistics);
    let (ir, listing) = (analysis.ir(), &module.listing(analysis.ir())?);
    let explainer = Explainer::new(&analysis, listing);
    let rendered = if let Some([position, attribute]) = arguments.cell.as_deref() {
        let (position, attribute) = (report::find_position(ir, listing, position)?, explainable(&ascribe, attribute)?);
        dot::dependencies(&explainer, explainer.cell(position, attribute)?)
    } else {
        let only = arguments.function.as_ref().map(|name| report::find_function(ir, listing, name)).transpose()?;
        if let Some(function) = only.filter(|&function| !ir[function].has_body()) {
            return Err(Failure::usage(format_args!("{} is only declared here", listing.function_name(ir, function))));
        }
        let lines = report::annotate(&analysis, listing, only);
        match arguments.format {
            ShowFormat::Text => report::text(&lines, listing),
            ShowFormat::Json => report::json(module.name(), &analysis, listing, &lines),
            ShowFormat::Dot => dot::control_flow(&analysis, listing, &lines),
            ShowFormat::Html => report::viewer(module.name(), &explainer, &lines),
        }
    };
    files::write(arguments.output.as_deref(), rendered.as_bytes())
}
