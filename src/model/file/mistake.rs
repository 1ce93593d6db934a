//! What is wrong with a model file, shown on the author's own line.

use std::ops::Range;

use crate::Error;

/// How much of a long line is shown on each side of the mistake's start, in characters.
const SHOWN: usize = 60;

#[derive(Debug)]
pub struct Mistake {
    /// In bytes of the file. `None` for something that the file lacks.
    pub span: Option<Range<usize>>,
    pub message: String,
}

pub type Checked<T> = Result<T, Mistake>;

/// Returns early with a [`Mistake`] at a span.
macro_rules! mistake {
    ($span:expr, $($message:tt)*) => {
        return Err($crate::model::file::mistake::Mistake::at($span, format!($($message)*)))
    };
}
pub(super) use mistake;

/// A terminal must not be steered by the file, and each character must take one column.
fn visible(letter: char) -> char {
    if letter.is_control() || ('\u{2028}'..='\u{202E}').contains(&letter) { ' ' } else { letter }
}

impl Mistake {
    pub fn at(span: impl Into<Option<Range<usize>>>, message: String) -> Self {
        Self { span: span.into(), message }
    }

    /// The message after its line and column, and then that line with carets under the mistake.
    pub fn into_error(self, text: &str) -> Error {
        let message = String::from_iter(self.message.chars().map(visible));
        let Some(span) = self.span else { return Error::input(message) };
        let (before, rest) = text.split_at(text.floor_char_boundary(span.start));
        let (line, before) = (before.split('\n').count(), before.rsplit('\n').next().unwrap_or_default());
        let rest = rest.split('\n').next().unwrap_or_default();
        let column = before.chars().count();
        let marked = rest[..rest.floor_char_boundary(span.len())].chars().count().clamp(1, SHOWN);
        let letters = before.chars().skip(column.saturating_sub(SHOWN)).chain(rest.chars().take(SHOWN));
        let shown = String::from_iter(letters.map(visible));
        let (margin, indent) = (" ".repeat(line.to_string().len()), " ".repeat(column.min(SHOWN)));
        let excerpt = format!("  {line} | {}\n  {margin} | {indent}{}", shown.trim_end(), "^".repeat(marked));
        Error::input(format!("{message}\n{excerpt}")).of_span(span, line, column + 1)
    }
}
