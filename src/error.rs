//! The one error type of the library.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// What went wrong. Each message names its cause and reads well on its own.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value, a name or a file that was given cannot be used.
    #[error("{0}")]
    Input(Diagnostic),
    /// The world does not fit in memory, or within a device's limits.
    #[error("{0}")]
    TooLarge(Diagnostic),
    /// There is no usable GPU, or it failed or was lost.
    #[error("{0}")]
    Device(String),
    /// Writing a file failed part of the way through.
    #[error("cannot write {}: {cause}", path.display())]
    #[non_exhaustive]
    Write {
        /// The file that was being written.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The caller asked for the work to stop.
    #[error("cancelled")]
    Cancelled,
}

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why some input was refused, and where the mistake is. It displays as the whole message, with its file and line.
///
/// ```
/// use cellarium::{Error, Scenario};
///
/// let Err(Error::Input(why)) = Scenario::from_toml("[parameters]\nmutation = 7") else { panic!() };
/// assert_eq!((why.file(), why.line(), why.parameter()), (None, Some(2), Some("mutation")));
/// ```
#[derive(Clone, Debug)]
pub struct Diagnostic {
    message: String,
    position: Position,
    subjects: Vec<Subject>,
    /// For a mistake in a model file, its bytes in that text.
    span: Option<Range<usize>>,
}

/// Where something was written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Position {
    pub file: Option<PathBuf>,
    pub line: Option<usize>,
}

/// The part of a scenario that an error or a warning is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    /// A parameter, or with a position, one item of a parameter that is a list.
    Parameter(&'static str, Option<usize>),
    /// An event, by its position in the scenario.
    Event(usize),
}

impl Subject {
    pub fn parameter(self) -> Option<&'static str> {
        if let Self::Parameter(name, _) = self { Some(name) } else { None }
    }

    /// Whether `other` is this subject, or one of its items.
    pub fn covers(self, other: Self) -> bool {
        self == other || matches!(self, Self::Parameter(name, None) if other.parameter() == Some(name))
    }
}

impl Diagnostic {
    /// The file with the mistake. Where one file names another, this is the one that the caller gave.
    pub fn file(&self) -> Option<&Path> {
        self.position.file.as_deref()
    }

    /// The line of that file or text, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.position.line
    }

    /// The parameter whose value was refused. If several do not go together, this is the first.
    pub fn parameter(&self) -> Option<&'static str> {
        self.subjects.iter().find_map(|subject| subject.parameter())
    }

    pub(crate) fn subjects(&self) -> &[Subject] {
        &self.subjects
    }
}

impl From<String> for Diagnostic {
    fn from(message: String) -> Self {
        Self { message, position: Position::default(), subjects: Vec::new(), span: None }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl Error {
    /// An [`Error::Input`] with this message.
    pub fn input(message: impl fmt::Display) -> Self {
        Self::Input(message.to_string().into())
    }

    /// An [`Error::TooLarge`] with this message.
    pub fn too_large(message: impl fmt::Display) -> Self {
        Self::TooLarge(message.to_string().into())
    }

    /// Refuses a file's content, or its absence. For a cause that is already an `Error`, use [`Self::of_file`].
    pub(crate) fn in_file(path: &Path, cause: impl fmt::Display) -> Self {
        Self::input(cause).of_file(path)
    }

    pub(crate) fn on_line(line: usize, cause: impl fmt::Display) -> Self {
        Self::input(cause).of_line(line)
    }

    pub(crate) fn of_file(self, path: &Path) -> Self {
        self.map_diagnostic(|diagnostic| {
            diagnostic.message = format!("{}: {diagnostic}", path.display());
            // A line belongs to the innermost file that is named after it.
            if diagnostic.position.file.replace(path.to_owned()).is_some() {
                diagnostic.position.line = None;
            }
        })
    }

    pub(crate) fn of_line(self, line: usize) -> Self {
        self.map_diagnostic(|diagnostic| {
            diagnostic.message = format!("line {line}: {diagnostic}");
            diagnostic.position = Position { file: None, line: Some(line) };
        })
    }

    pub(crate) fn of_span(self, span: Range<usize>, line: usize, column: usize) -> Self {
        self.map_diagnostic(|diagnostic| {
            diagnostic.span = Some(span);
            diagnostic.message = format!("line {line}, column {column}: {diagnostic}");
            diagnostic.position = Position { file: None, line: Some(line) };
        })
    }

    /// Where the mistake is in a model file's text.
    #[cfg(window)]
    pub(crate) fn span(&self) -> Option<Range<usize>> {
        if let Self::Input(diagnostic) = self { diagnostic.span.clone() } else { None }
    }

    pub(crate) fn of_position(self, position: &Position) -> Self {
        let error = position.line.into_iter().fold(self, Self::of_line);
        position.file.as_deref().into_iter().fold(error, Self::of_file)
    }

    pub(crate) fn about(self, subject: Subject) -> Self {
        self.map_diagnostic(|diagnostic| diagnostic.subjects.push(subject))
    }

    /// The same error, with `context` and a colon in front of its message.
    pub(crate) fn context(self, context: impl fmt::Display) -> Self {
        match self {
            Self::Device(cause) => Self::Device(format!("{context}: {cause}")),
            other => other.map_diagnostic(|diagnostic| diagnostic.message = format!("{context}: {diagnostic}")),
        }
    }

    /// A failure of a device or a disk is no fault of the input, so it stays as it is.
    fn map_diagnostic(mut self, change: impl FnOnce(&mut Diagnostic)) -> Self {
        if let Self::Input(diagnostic) | Self::TooLarge(diagnostic) = &mut self {
            change(diagnostic);
        }
        self
    }

    /// An adapter for `map_err` on anything that writes to `path`.
    pub(crate) fn writing<E: Into<std::io::Error>>(path: &Path) -> impl Fn(E) -> Self {
        move |cause| Self::Write { path: path.to_owned(), cause: cause.into() }
    }
}

/// Returns early with an [`Error::Input`].
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::Error::input(format_args!($($message)*))) };
}
pub(crate) use refuse;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_outermost_position_is_data_and_inner_ones_are_words() {
        let inner = Error::on_line(7, "it is blank").of_file(Path::new("m.txt")).about(Subject::Parameter("map", None));
        let Error::Input(found) = inner.of_line(3).of_file(Path::new("w.toml")) else { panic!() };
        assert_eq!((found.file(), found.line(), found.parameter()), (Some(Path::new("w.toml")), Some(3), Some("map")));
        assert_eq!(found.to_string(), "w.toml: line 3: m.txt: line 7: it is blank");
    }

    #[test]
    fn a_position_or_a_context_never_changes_an_errors_kind() {
        let placed = |error: Error| error.of_line(1).of_file(Path::new("w.toml")).context("rank 1");
        assert!(matches!(placed(Error::too_large("no room")), Error::TooLarge(it) if it.line() == Some(1)));
        assert!(matches!(placed(Error::Device("lost".to_owned())), Error::Device(it) if it == "rank 1: lost"));
    }
}
