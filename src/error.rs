//! The one error type of the library.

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
}

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Blames a file's content, or its absence.
    pub(crate) fn in_file(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self::Input(format!("{}: {cause}", path.display()))
    }

    /// An adapter for `map_err` on anything that writes to `path`.
    pub(crate) fn writing<E: Into<std::io::Error>>(path: &Path) -> impl Fn(E) -> Self {
        move |cause| Self::Write { path: path.to_owned(), cause: cause.into() }
    }
}

/// Returns early with an [`Error::Input`].
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::Error::Input(format!($($message)*))) };
}
pub(crate) use refuse;
