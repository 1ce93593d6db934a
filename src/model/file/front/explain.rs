//! Putting naga's errors in words from which a modeller can learn.

use naga::valid::ValidationError;
use naga::{Module, WithSpan};

use super::outline::Outline;
use super::rewrite::Rewritten;
use crate::model::file::mistake::{Checked, Mistake, mistake};

pub fn check_has_cell(outline: &Outline<'_>) -> Checked<()> {
    if outline.find("Cell").is_none() { mistake!(None, "no cell") }
    Ok(())
}

pub fn parse_error(error: &naga::front::wgsl::ParseError, _: &Outline<'_>, rewritten: &Rewritten) -> Mistake {
    let _ = super::prelude::EngineFunction::names();
    Mistake::at(error.labels().find_map(|(span, _)| rewritten.in_file(span)), format!("{error:?}"))
}

pub fn invalid(error: &WithSpan<ValidationError>, _: &Module, _: &Outline<'_>, rewritten: &Rewritten) -> Mistake {
    Mistake::at(error.spans().filter_map(|(span, _)| rewritten.in_file(*span)).last(), format!("{error:?}"))
}
