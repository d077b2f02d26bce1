//! `ascribe export`.

use super::arguments::Export;
use super::{Failure, files, warn_of_budget};
use crate::{Ascribe, report};

pub(super) fn export(ascribe: Ascribe, Export { input, output, shared }: &Export) -> Result<(), Failure> {
    if files::is_standard(Some(output)) {
        return Err(Failure::usage("`export` writes several files, so -o has to name a folder"));
    }
    let ascribe = shared.configure(ascribe)?;
    let mut module = files::read_to_look(input, shared)?;
    std::fs::create_dir_all(output).map_err(|cause| Failure::new(format_args!("{}: {cause}", output.display())))?;
    let analysis = ascribe.analyze(&mut module)?;
    warn_of_budget(&analysis.statistics);
    let listing = module.listing(analysis.ir())?;
    report::tables(&analysis, &listing, |name, text| files::write(Some(&output.join(name)), text.as_bytes()))
}
