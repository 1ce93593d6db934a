//! Reading users' files, however they were saved, and never more of one than makes sense.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::{Error, Result, text};

pub fn open(path: &Path) -> Result<File> {
    if path.is_dir() {
        return Err(Error::in_file(path, "this is a folder, not a file"));
    }
    File::open(path).map_err(|cause| Error::in_file(path, cause))
}

/// All of `source`, unless it is longer than `limit`. `kind` names what it should be.
pub fn read_bounded(source: impl Read, path: &Path, limit: u64, kind: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit + 1).read_to_end(&mut bytes).map_err(|cause| Error::in_file(path, cause))?;
    if bytes.len() as u64 > limit {
        return Err(Error::in_file(path, format!("too large for {kind}, which may have up to {}", text::bytes(limit))));
    }
    Ok(bytes)
}

/// Text in UTF-8 or, with its mark, UTF-16, with any kind of line ending. `None` if it is not text at all.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        // Older encodings differ from UTF-8 only in letters that can stand in comments.
        _ => String::from_utf8_lossy(bytes).into_owned(),
    };
    // The last of these is the end-of-file mark that DOS programs leave.
    let text = text.trim_start_matches('\u{FEFF}').trim_end_matches('\u{1A}');
    (!text.contains('\0')).then(|| text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{A0}', " "))
}
