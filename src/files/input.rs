//! Reading users' files, however they were saved, and never more of one than makes sense.

#[cfg(not(page))]
pub use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

#[cfg(page)]
pub use crate::machine::page::files::File;
use crate::{Error, Result, text};

#[cfg(not(page))]
pub fn open(path: &Path) -> Result<File> {
    if path.is_dir() {
        return Err(Error::in_file(path, "this is a folder, not a file"));
    }
    File::open(path).map_err(|cause| Error::in_file(path, cause))
}

#[cfg(page)]
pub fn open(path: &Path) -> Result<File> {
    crate::machine::page::files::open(path).map_err(|cause| Error::in_file(path, cause))
}

/// False for a pipe, which looking would use up.
pub fn starts_with<const N: usize>(path: &Path, magic: &[u8; N]) -> bool {
    let mut head = [0; N];
    (cfg!(page) || path.is_file())
        && open(path).is_ok_and(|mut file| file.read_exact(&mut head).is_ok())
        && head == *magic
}

/// All of a file that may have up to `limit` bytes.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?.take(limit + 1).read_to_end(&mut bytes).map_err(|cause| Error::in_file(path, cause))?;
    if bytes.len() as u64 > limit {
        return Err(Error::in_file(path, format!("such a file may have up to {}", text::bytes(limit))));
    }
    Ok(bytes)
}

/// The most text in any file, once unpacked. The largest well-known patterns have some 30 MiB.
const LONGEST_TEXT: u64 = 128 << 20;

/// All of a text file, gzipped or not. `wanted` is what it should be, with its article.
pub fn read_text(source: impl Read, path: &Path, wanted: &str) -> Result<String> {
    let fault = |cause: std::io::Error| Error::in_file(path, cause);
    let mut source = BufReader::new(source);
    let mut source: Box<dyn Read> = match source.fill_buf().map_err(fault)? {
        [0x1F, 0x8B, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(source)),
        _ => Box::new(source),
    };
    // A look at the start refuses a large file of another kind without reading it all.
    let mut bytes = Vec::new();
    source.by_ref().take(4096).read_to_end(&mut bytes).map_err(fault)?;
    if decode(&bytes).is_some() {
        source.take(LONGEST_TEXT).read_to_end(&mut bytes).map_err(fault)?;
    }
    if bytes.len() as u64 > LONGEST_TEXT {
        return Err(Error::in_file(path, format!("a text file may have up to {}", text::bytes(LONGEST_TEXT))));
    }
    let found = match () {
        () if bytes.starts_with(SNAPSHOT_MAGIC) => "a snapshot, and ",
        () if image::guess_format(&bytes).is_ok() => "a picture, and ",
        () => "",
    };
    decode(&bytes).ok_or_else(|| Error::in_file(path, format!("this is {found}not {wanted}")))
}

/// Text in UTF-8 or, with its mark, UTF-16, with any kind of line ending. `None` if it is not text at all.
pub fn decode(bytes: &[u8]) -> Option<String> {
    // Comments may be in an older encoding. A reader that keeps any other text calls `check_was_utf8`.
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    // DOS programs leave this mark at the end of a file.
    let text = text.trim_start_matches('\u{FEFF}').trim_end_matches('\u{1A}');
    (!text.contains('\0')).then(|| text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{A0}', " "))
}

/// Refuses a name, a path or a note in which [`decode`] had to replace something.
pub fn check_was_utf8(kept: &str) -> Result<()> {
    if kept.contains(char::REPLACEMENT_CHARACTER) {
        return Err(Error::input(format!("{} is not UTF-8. Save the file in that encoding", text::quoted(kept))));
    }
    Ok(())
}

/// The high bit and the line ending show up a transfer that took the file for text.
pub const SNAPSHOT_MAGIC: &[u8; 8] = b"\x89CELLS\r\n";
