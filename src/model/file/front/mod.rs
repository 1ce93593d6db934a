//! From a model file's text to naga's IR, checked.

mod annotations;
mod guards;
mod outline;
mod prelude;
mod rewrite;
mod syntax_errors;
mod tokens;
mod type_errors;
mod unit;

use std::ops::Range;

pub use self::annotations::{Annotation, Description};
pub use self::outline::Outline;
pub use self::prelude::EngineFunction;
pub use self::rewrite::Folded;
use self::rewrite::{Hidden, MOST_WORDS, Rewriter, Rewritten};
pub use self::unit::Unit;
use super::mistake::{Checked, mistake};
use crate::text;

/// A file's outline, once it is safe to give to naga.
pub fn outline(text: &str) -> Checked<Outline<'_>> {
    let outline = Outline::of(text)?;
    guards::check(&outline)?;
    if outline.find("Cell").is_none_or(|cell| cell.keyword != "struct") {
        let near = outline.declarations.iter().find(|it| !text::suggestion(it.name, &["cell"]).is_empty());
        let advice = "a model needs a `struct Cell`, such as `struct Cell { state: u32 }`, which is what a site holds";
        mistake!(near.map(|it| it.span.clone()), "{advice}");
    }
    Ok(outline)
}

/// A file that naga has accepted.
pub struct Parsed<'a> {
    pub outline: &'a Outline<'a>,
    pub unit: Unit,
    pub hidden: Hidden,
    rewritten: Rewritten,
}

impl<'a> Parsed<'a> {
    /// See [`Rewriter::rewrite`] for `folded`.
    pub fn new(outline: &'a Outline<'a>, folded: Option<&Folded>) -> Checked<Self> {
        let hidden = Hidden::of(outline.text);
        let rewritten = Rewriter::rewrite(outline, &hidden, folded);
        let module = naga::front::wgsl::parse_str(&rewritten.wgsl)
            .map_err(|error| syntax_errors::explain(&error, outline, &rewritten))?;
        let info = Unit::validate(&module).map_err(|error| type_errors::explain(&error, &module, &rewritten))?;
        let this = Self { outline, unit: Unit::new(module, info), hidden, rewritten };
        this.check_types().map(|()| this)
    }

    /// Where something of naga's lies in the file.
    pub fn span(&self, span: naga::Span) -> Option<Range<usize>> {
        self.rewritten.in_file(span)
    }

    fn check_types(&self) -> Checked<()> {
        let module = &self.unit.module;
        let Some((handle, large)) = module.types.iter().find(|(handle, _)| self.unit.words(*handle) > MOST_WORDS)
        else {
            return Ok(());
        };
        // naga does not say where an array's type was written.
        let array = || self.outline.tokens.iter().find(|token| token.text == "array").map(|token| token.span());
        let span = self.span(module.types.get_span(handle)).filter(|_| large.name.is_some()).or_else(array);
        mistake!(span, "an array or a struct may hold up to {} numbers", text::grouped(MOST_WORDS))
    }
}
