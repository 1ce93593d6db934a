//! The one error type of the library.

use std::fmt;
use std::path::{Path, PathBuf};

/// What went wrong. Each message names its cause and reads well on its own.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value, a name or a file that was given cannot be used.
    #[error("{0}")]
    Input(String),
    /// The world does not fit in memory, or within a device's limits.
    #[error("{0}")]
    TooLarge(String),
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
    /// An [`Error::Input`] that still knows where it came from. It never leaves the crate.
    #[doc(hidden)]
    #[error("{0}")]
    Blamed(Box<Blame>),
}

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Where something was written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Position {
    pub file: Option<PathBuf>,
    pub line: Option<usize>,
}

/// A parameter, or one item of a parameter that is a list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Subject {
    pub parameter: &'static str,
    pub item: Option<usize>,
}

impl Subject {
    pub fn covers(self, other: Self) -> bool {
        self.parameter == other.parameter && self.item.is_none_or(|item| other.item == Some(item))
    }
}

#[derive(Debug, Default)]
pub struct Blame {
    pub(crate) position: Position,
    /// The parameters whose values are at fault.
    pub(crate) subjects: Vec<Subject>,
    message: String,
}

impl fmt::Display for Blame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.position.file.iter().try_for_each(|file| write!(f, "{}: ", file.display()))?;
        self.position.line.iter().try_for_each(|line| write!(f, "line {line}: "))?;
        f.write_str(&self.message)
    }
}

impl Error {
    /// Blames a file's content, or its absence.
    pub(crate) fn in_file(path: &Path, cause: impl fmt::Display) -> Self {
        Self::Input(cause.to_string()).of_file(path)
    }

    pub(crate) fn on_line(line: usize, cause: impl fmt::Display) -> Self {
        Self::Input(cause.to_string()).of_line(line)
    }

    pub(crate) fn of_file(self, path: &Path) -> Self {
        self.blaming(|blame| {
            if blame.position.file.is_some() {
                blame.fold_position();
            }
            blame.position.file = Some(path.to_owned());
        })
    }

    pub(crate) fn of_line(self, line: usize) -> Self {
        self.blaming(|blame| {
            blame.fold_position();
            blame.position.line = Some(line);
        })
    }

    pub(crate) fn of_position(self, position: &Position) -> Self {
        self.blaming(|blame| {
            blame.fold_position();
            blame.position = position.clone();
        })
    }

    pub(crate) fn about(self, subject: Subject) -> Self {
        self.blaming(|blame| blame.subjects.push(subject))
    }

    pub(crate) fn blame(&self) -> Option<&Blame> {
        if let Self::Blamed(blame) = self { Some(blame) } else { None }
    }

    /// Failures of a device or a disk are no fault of the input, and stay as they are.
    fn blaming(self, change: impl FnOnce(&mut Blame)) -> Self {
        let mut blame = match self {
            Self::Blamed(blame) => blame,
            Self::Input(message) | Self::TooLarge(message) => Box::new(Blame { message, ..Blame::default() }),
            other => return other,
        };
        change(&mut blame);
        Self::Blamed(blame)
    }

    /// As callers outside the crate get it.
    pub(crate) fn plain(self) -> Self {
        if let Self::Blamed(blame) = self { Self::Input(blame.to_string()) } else { self }
    }

    /// The same kind of error, saying on which device or rank it arose.
    pub(crate) fn by(self, who: &str) -> Self {
        match self.plain() {
            Self::Input(cause) => Self::Input(format!("{who}: {cause}")),
            Self::TooLarge(cause) => Self::TooLarge(format!("{who}: {cause}")),
            Self::Device(cause) => Self::Device(format!("{who}: {cause}")),
            other => other,
        }
    }

    /// An adapter for `map_err` on anything that writes to `path`.
    pub(crate) fn writing<E: Into<std::io::Error>>(path: &Path) -> impl Fn(E) -> Self {
        move |cause| Self::Write { path: path.to_owned(), cause: cause.into() }
    }
}

impl Blame {
    /// Makes room for an outer position, such as the line that names the file in which the fault lies.
    fn fold_position(&mut self) {
        self.message = self.to_string();
        self.position = Position::default();
    }
}

/// Returns early with an [`Error::Input`].
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::Error::Input(format!($($message)*))) };
}
pub(crate) use refuse;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_outermost_position_is_data_and_inner_ones_are_words() {
        let subject = Subject { parameter: "map", item: None };
        let inner = Error::on_line(7, "it is blank").of_file(Path::new("m.txt")).about(subject);
        let error = inner.of_line(3).of_file(Path::new("w.toml"));
        let blame = error.blame().unwrap();
        assert_eq!(blame.position, Position { file: Some("w.toml".into()), line: Some(3) });
        assert_eq!(blame.subjects, [subject]);
        assert!(matches!(error.plain(), Error::Input(said) if said == "w.toml: line 3: m.txt: line 7: it is blank"));
        assert!(matches!(Error::Device(String::new()).of_line(1), Error::Device(_)));
    }
}
