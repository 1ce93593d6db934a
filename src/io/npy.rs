//! NumPy's format, for arrays of integers.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::input;
use crate::error::refuse;
use crate::machine::memory;
use crate::world::Rect;
use crate::{Error, Result, text};

const MAGIC: &[u8; 6] = b"\x93NUMPY";
/// NumPy's own limit.
const LONGEST_HEADER: u64 = 10_000;

/// By its first bytes alone.
pub fn is_one(path: &Path) -> bool {
    input::starts_with(path, MAGIC)
}

/// Format 1.0: a magic string, a length, and a Python dictionary padded so that the data starts aligned.
// Records are already little-endian bytes, so an array library would add only a call for each of billions of numbers.
pub fn header(bytes: usize, shape: &[u64]) -> Vec<u8> {
    const BEFORE: usize = MAGIC.len() + 4;
    let dictionary = format!("{{'descr': '<u{bytes}', 'fortran_order': False, 'shape': {}, }}", spelt(shape));
    let length = (BEFORE + dictionary.len() + 1).next_multiple_of(64) - BEFORE;
    let padded = format!("{dictionary:<0$}\n", length - 1);
    [&MAGIC[..], &[1, 0], &(length as u16).to_le_bytes(), padded.as_bytes()].concat()
}

/// As Python prints it.
pub fn spelt(shape: &[u64]) -> String {
    let sides: Vec<String> = shape.iter().map(u64::to_string).collect();
    format!("({}{})", sides.join(", "), if sides.len() == 1 { "," } else { "" })
}

#[derive(Deserialize)]
struct Header {
    descr: toml::Value,
    fortran_order: bool,
    shape: Vec<u64>,
}

impl Header {
    fn read(mut file: &File) -> Result<Self> {
        let mut start = [0; MAGIC.len() + 2];
        if file.read_exact(&mut start).is_err() || !start.starts_with(MAGIC) {
            refuse!("this is not an array that numpy.save wrote");
        }
        let mut read = || {
            let mut length = [0; 4];
            file.read_exact(&mut length[..if start[MAGIC.len()] == 1 { 2 } else { 4 }]).ok()?;
            let length = u64::from(u32::from_le_bytes(length));
            let python = io::read_to_string(file.take(length.min(LONGEST_HEADER))).ok()?;
            // With other punctuation, it is a table in TOML. Python 2 put L after a number.
            let changes = [(":", "="), ("(", "["), (")", "]"), ("True", "true"), ("False", "false"), ("L", "")];
            let table = changes.into_iter().fold(python, |text, (from, to)| text.replace(from, to));
            Self::deserialize(toml::de::ValueDeserializer::parse(table.trim()).ok()?)
                .ok()
                .filter(|_| length <= LONGEST_HEADER)
        };
        read().ok_or_else(|| Error::Input("the array's header is damaged".to_owned()))
    }
}

/// An array on a disk, whose first two axes are rows and columns.
#[derive(Debug)]
pub struct Array {
    pub path: PathBuf,
    pub shape: Vec<u64>,
    file: File,
    data: std::ops::Range<u64>,
    bytes: usize,
    is_signed: bool,
    is_big_endian: bool,
    /// An array in Fortran's order has no rows to read one by one, so it is held whole.
    by_columns: Option<Vec<u8>>,
}

impl Array {
    pub fn open(path: &Path) -> Result<Self> {
        Self::from_file(input::open(path)?, path).map_err(|error| error.of_file(path))
    }

    fn from_file(mut file: File, path: &Path) -> Result<Self> {
        let Header { descr, fortran_order, shape } = Header::read(&file)?;
        let kind = descr.as_str().unwrap_or("records");
        let (order, letter, bytes) = match *kind.as_bytes() {
            [order, letter @ (b'b' | b'i' | b'u'), size @ (b'1' | b'2' | b'4' | b'8')] => (order, letter, size - b'0'),
            _ => {
                let what = if kind.contains('f') { "floats".to_owned() } else { text::quoted(kind) };
                refuse!("the array must hold integers, not {what}. In NumPy, `.astype(int)` makes them")
            }
        };
        let start = file.stream_position().map_err(unreadable)?;
        let length = shape.iter().fold(u64::from(bytes), |length, side| length.saturating_mul(*side));
        if file.metadata().map_err(unreadable)?.len().saturating_sub(start) < length {
            refuse!("the array is truncated or damaged: it ends too soon for its shape, {}", spelt(&shape));
        }
        let mut by_columns = fortran_order.then(|| memory::zeroed(length as usize)).transpose()?;
        by_columns.as_mut().map_or(Ok(()), |all| file.read_exact(all)).map_err(unreadable)?;
        Ok(Self {
            path: path.to_owned(),
            shape,
            file,
            data: start..start + length,
            bytes: bytes.into(),
            is_signed: letter == b'i',
            is_big_endian: order == b'>',
            by_columns,
        })
    }

    /// A CRC-32 of its data.
    pub fn checksum(&mut self) -> Result<u32> {
        let mut summed = flate2::CrcWriter::new(io::sink());
        let copied = self.file.seek(SeekFrom::Start(self.data.start)).and_then(|_| {
            io::copy(&mut io::BufReader::new((&self.file).take(self.data.end - self.data.start)), &mut summed)
        });
        copied.map(|_| summed.crc().sum()).map_err(|cause| Error::in_file(&self.path, cause))
    }

    /// Shows `visit` every value of `chunk` in row order, with its position among them. `chunk` is whole rows or part of
    /// one, and the array has two axes or three.
    pub fn read(&mut self, chunk: Rect, mut visit: impl FnMut(usize, i128) -> Result<()>) -> Result<()> {
        let [height, width, depth] = [0, 1, 2].map(|axis| self.shape.get(axis).copied().unwrap_or(1) as usize);
        if let Some(all) = &self.by_columns {
            let starts = chunk.sites().flat_map(|site| {
                (0..depth).map(move |layer| (layer * width + site.x as usize) * height + site.y as usize)
            });
            let mut values = starts.map(|start| self.value(&all[start * self.bytes..][..self.bytes])).enumerate();
            return values.try_for_each(|(position, value)| visit(position, value));
        }
        let site_bytes = depth * self.bytes;
        let mut rows = vec![0; chunk.area() as usize * site_bytes];
        let start = self.data.start + (u64::from(chunk.y) * width as u64 + u64::from(chunk.x)) * site_bytes as u64;
        let read = self.file.seek(SeekFrom::Start(start)).and_then(|_| self.file.read_exact(&mut rows));
        read.map_err(|cause| Error::in_file(&self.path, cause))?;
        rows.chunks_exact(self.bytes).enumerate().try_for_each(|(position, bytes)| visit(position, self.value(bytes)))
    }

    #[inline]
    fn value(&self, bytes: &[u8]) -> i128 {
        let add = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
        let bits = if self.is_big_endian { bytes.iter().fold(0, add) } else { bytes.iter().rev().fold(0, add) };
        let unused = 64 - 8 * bytes.len();
        if self.is_signed { ((bits << unused) as i64 >> unused).into() } else { bits.into() }
    }
}

fn unreadable(cause: io::Error) -> Error {
    Error::Input(cause.to_string())
}
