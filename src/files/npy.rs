//! NumPy's format, for arrays of numbers.

use std::borrow::Cow;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::input::{self, File};
use crate::error::refuse;
use crate::machine::memory;
use crate::world::Rect;
use crate::{Error, Result, text};

const MAGIC: &[u8; 6] = b"\x93NUMPY";
/// NumPy's own limit.
const LONGEST_HEADER: u64 = 10_000;

/// Whether the file starts as an `.npy` does.
pub fn is_one(path: &Path) -> bool {
    input::starts_with(path, MAGIC)
}

/// Format 1.0: a magic string, a length, and a Python dictionary padded so that the data starts aligned.
// Records are already little-endian bytes, so an array library would add only a call for each of billions of numbers.
pub fn header(kind: &str, shape: &[u64]) -> Vec<u8> {
    const BEFORE: usize = MAGIC.len() + 4;
    let dictionary = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': {}, }}", spelt(shape));
    let length = (BEFORE + dictionary.len() + 1).next_multiple_of(64) - BEFORE;
    let padded = format!("{dictionary:<0$}\n", length - 1);
    [&MAGIC[..], &[1, 0], &(length as u16).to_le_bytes(), padded.as_bytes()].concat()
}

/// A whole file of a few signed numbers.
pub fn of_numbers(numbers: &[i64]) -> Vec<u8> {
    [&header("<i8", &[numbers.len() as u64]), bytemuck::cast_slice(numbers)].concat()
}

/// As Python prints it.
pub fn spelt(shape: &[u64]) -> String {
    let sides: Vec<String> = shape.iter().map(u64::to_string).collect();
    format!("({}{})", sides.join(", "), if sides.len() == 1 { "," } else { "" })
}

/// `npyz` does not do here: it refuses Python 2's headers, and allocates whatever length a damaged one claims.
#[derive(Deserialize)]
struct Header {
    descr: toml::Value,
    fortran_order: bool,
    shape: Vec<u64>,
}

impl Header {
    fn read(file: &mut impl Read) -> Result<Self> {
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
        read().ok_or_else(|| Error::input("the array's header is damaged"))
    }
}

/// How each number is stored.
#[derive(Clone, Copy, Debug)]
struct Number {
    bytes: usize,
    kind: Kind,
    is_big_endian: bool,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Unsigned,
    Signed,
    Float,
}

impl Number {
    /// From NumPy's spelling, such as `<u2`.
    fn read(spelling: &str) -> Result<Self> {
        let (order, kind, size) = match *spelling.as_bytes() {
            [order, b'b' | b'u', size @ (b'1' | b'2' | b'4' | b'8')] => (order, Kind::Unsigned, size),
            [order, b'i', size @ (b'1' | b'2' | b'4' | b'8')] => (order, Kind::Signed, size),
            [order, b'f', size @ (b'2' | b'4' | b'8')] => (order, Kind::Float, size),
            _ => refuse!(
                "the array must hold integers or floats, not {}. In NumPy, `.astype(int)` makes them",
                text::quoted(spelling)
            ),
        };
        Ok(Self { bytes: (size - b'0').into(), kind, is_big_endian: order == b'>' })
    }

    fn length_of(self, shape: &[u64]) -> u64 {
        shape.iter().fold(self.bytes as u64, |length, side| length.saturating_mul(*side))
    }

    #[inline]
    fn value(self, bytes: &[u8]) -> Stored {
        let add = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
        let bits = if self.is_big_endian { bytes.iter().fold(0, add) } else { bytes.iter().rev().fold(0, add) };
        let unused = 64 - 8 * bytes.len();
        match (self.kind, self.bytes) {
            (Kind::Unsigned, _) => Stored::Integer(bits.into()),
            (Kind::Signed, _) => Stored::Integer(((bits << unused) as i64 >> unused).into()),
            (Kind::Float, 2) => Stored::Float(half::f16::from_bits(bits as u16).into()),
            (Kind::Float, 4) => Stored::Float(f32::from_bits(bits as u32).into()),
            (Kind::Float, _) => Stored::Float(f64::from_bits(bits)),
        }
    }
}

/// One value of an array.
#[derive(Clone, Copy)]
pub enum Stored {
    Integer(i128),
    Float(f64),
}

#[derive(Debug)]
enum Data<'a> {
    /// In rows, from this position on.
    OnDisk(File, u64),
    /// An array in Fortran's order has no rows to read one by one, so it is held whole.
    ByColumns(Vec<u8>),
    /// In rows.
    InMemory(Cow<'a, [u8]>),
}

/// An array whose first two axes are rows and columns.
#[derive(Debug)]
pub struct Array<'a> {
    /// For an array that is in no file, this is what messages call it.
    pub path: PathBuf,
    pub shape: Vec<u64>,
    number: Number,
    data: Data<'a>,
}

impl<'a> Array<'a> {
    pub fn open(path: &Path) -> Result<Self> {
        Self::from_file(input::open(path)?, path).map_err(|error| error.of_file(path))
    }

    fn from_file(mut file: File, path: &Path) -> Result<Self> {
        let Header { descr, fortran_order, shape } = Header::read(&mut file)?;
        let number = Number::read(descr.as_str().unwrap_or("records"))?;
        let start = file.stream_position().map_err(unreadable)?;
        let length = number.length_of(&shape);
        let end = file.seek(SeekFrom::End(0)).and_then(|end| file.seek(SeekFrom::Start(start)).map(|_| end));
        if end.map_err(unreadable)?.saturating_sub(start) < length {
            refuse!("the array is truncated or damaged: it ends too soon for its shape, {}", spelt(&shape));
        }
        let data = if fortran_order {
            let mut all = memory::zeroed(length as usize)?;
            file.read_exact(&mut all).map_err(unreadable)?;
            Data::ByColumns(all)
        } else {
            Data::OnDisk(file, start)
        };
        Ok(Self { path: path.to_owned(), shape, number, data })
    }

    /// From a stream, which is read to its end so that any checksum of its own is checked.
    #[cfg(native)]
    pub fn read_whole(mut stream: impl Read, path: &Path) -> Result<Self> {
        let mut read = || {
            let Header { descr, fortran_order, shape } = Header::read(&mut stream)?;
            let number = Number::read(descr.as_str().unwrap_or("records"))?;
            memory::check_room("the array", number.length_of(&shape))?;
            let mut all = memory::zeroed(number.length_of(&shape) as usize)?;
            let read = stream.read_exact(&mut all).and_then(|()| stream.read(&mut [0]));
            read.map_err(|cause| Error::input(format!("the array is truncated or damaged: {cause}")))?;
            let data = if fortran_order { Data::ByColumns(all) } else { Data::InMemory(all.into()) };
            Ok(Self { path: path.to_owned(), shape, number, data })
        };
        read().map_err(|error: Error| error.of_file(path))
    }

    /// `kind` is as NumPy spells it, and `rows` must be all the bytes that it and `shape` call for.
    pub fn in_memory(name: &str, kind: &str, shape: Vec<u64>, rows: &'a [u8]) -> Result<Self> {
        let path = PathBuf::from(name);
        let number = Number::read(kind).map_err(|error| error.of_file(&path))?;
        if number.length_of(&shape) != rows.len() as u64 {
            let count = text::grouped((rows.len() / number.bytes) as u64);
            return Err(Error::in_file(&path, format!("{count} values do not make the shape {}", spelt(&shape))));
        }
        Ok(Self { path, shape, number, data: Data::InMemory(rows.into()) })
    }

    /// A CRC-32 of its data.
    pub fn checksum(&mut self) -> Result<u32> {
        let (file, start) = match &mut self.data {
            Data::OnDisk(file, start) => (file, *start),
            Data::ByColumns(all) => return Ok(crc32fast::hash(all)),
            Data::InMemory(all) => return Ok(crc32fast::hash(all)),
        };
        let mut summed = flate2::CrcWriter::new(io::sink());
        let length = self.number.length_of(&self.shape);
        let copied = file
            .seek(SeekFrom::Start(start))
            .and_then(|_| io::copy(&mut io::BufReader::new(file.take(length)), &mut summed));
        copied.map(|_| summed.crc().sum()).map_err(|cause| Error::in_file(&self.path, cause))
    }

    /// As [`Self::read_stored`], for an array that must hold only whole numbers.
    pub fn read(&mut self, chunk: Rect, mut visit: impl FnMut(usize, i128) -> Result<()>) -> Result<()> {
        let (path, depth) = (self.path.clone(), self.shape.get(2).copied().unwrap_or(1) as usize);
        self.read_stored(chunk, |position, stored| match stored {
            Stored::Integer(value) => visit(position, value),
            Stored::Float(float) if float.fract() == 0.0 => visit(position, float as i128),
            Stored::Float(float) => {
                let index = (position / depth) as u32;
                let [row, column] = [chunk.y + index / chunk.width, chunk.x + index % chunk.width];
                Err(Error::in_file(&path, format!("at [{row}, {column}], {float} is not a whole number")))
            }
        })
    }

    /// Shows `visit` every value of `chunk` in row order, with its position among them. `chunk` is whole rows or part
    /// of one, and the array has two axes or three.
    pub fn read_stored(&mut self, chunk: Rect, mut visit: impl FnMut(usize, Stored) -> Result<()>) -> Result<()> {
        let [height, width, depth] = [0, 1, 2].map(|axis| self.shape.get(axis).copied().unwrap_or(1) as usize);
        let number @ Number { bytes, .. } = self.number;
        let first = (u64::from(chunk.y) * width as u64 + u64::from(chunk.x)) * (depth * bytes) as u64;
        let length = chunk.area() as usize * depth * bytes;
        let mut visit = |position: usize, stored: &[u8]| visit(position, number.value(stored));
        let mut from_disk;
        let rows = match &mut self.data {
            Data::ByColumns(all) => {
                let starts = chunk.sites().flat_map(|site| {
                    (0..depth).map(move |layer| (layer * width + site.x as usize) * height + site.y as usize)
                });
                let mut values = starts.map(|start| &all[start * bytes..][..bytes]).enumerate();
                return values.try_for_each(|(position, value)| visit(position, value));
            }
            Data::OnDisk(file, start) => {
                from_disk = vec![0; length];
                let read = file.seek(SeekFrom::Start(*start + first)).and_then(|_| file.read_exact(&mut from_disk));
                read.map_err(|cause| Error::in_file(&self.path, cause))?;
                &from_disk
            }
            Data::InMemory(all) => &all[first as usize..][..length],
        };
        rows.chunks_exact(bytes).enumerate().try_for_each(|(position, stored)| visit(position, stored))
    }
}

fn unreadable(cause: io::Error) -> Error {
    Error::input(cause)
}
