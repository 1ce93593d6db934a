//! Maps and the like, which a scenario holds whole so that it never needs their files again.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::error::refuse;
use crate::machine::memory;
use crate::world::Fingerprint;
use crate::{Error, Result, text, zipped};

const EXACT: &str = "exactly ";

/// A byte for each point of a rectangle, in row order.
pub struct Raster {
    pub width: u32,
    pub height: u32,
    pub points: Vec<u8>,
    /// Whether its points are sites, so that it cannot be stretched over a world of another size.
    pub is_exact: bool,
    pub fingerprint: Fingerprint,
    /// Whether each byte is among the points.
    occurs: [bool; 256],
    /// `WxH`, a space, and the points in base64 of zlib; all after `exactly`, if it is.
    pub spelling: String,
}

impl Raster {
    pub const MOST_POINTS: u64 = 1 << 30;
    /// The limit for all of a scenario's rasters together, which must fit in a snapshot's header.
    pub const LONGEST_SPELLING: usize = 60 << 20;

    pub fn new(width: u32, height: u32, points: Vec<u8>) -> Result<Self> {
        let packed = zipped::pack(&points).map_err(Error::too_large)?;
        let spelling = format!("{width}x{height} {}", BASE64_STANDARD.encode(packed));
        if spelling.len() > Self::LONGEST_SPELLING {
            refuse!(
                "it has too much detail: packed, it takes more than {}",
                text::bytes(Self::LONGEST_SPELLING as u64)
            );
        }
        Ok(Self::spelt(width, height, points, spelling))
    }

    #[must_use]
    pub fn exact(self) -> Self {
        Self { is_exact: true, spelling: format!("{EXACT}{}", self.spelling), ..self }
    }

    pub fn has(&self, point: u8) -> bool {
        self.occurs[usize::from(point)]
    }

    fn spelt(width: u32, height: u32, points: Vec<u8>, spelling: String) -> Self {
        let fingerprint = Fingerprint::of(&[&width.to_le_bytes(), &points]);
        let mut occurs = [false; 256];
        points.iter().for_each(|point| occurs[usize::from(*point)] = true);
        Self { width, height, is_exact: spelling.starts_with(EXACT), fingerprint, occurs, points, spelling }
    }

    /// The width, the height and the packed points.
    fn parts(spelling: &str) -> Option<(u32, u32, &str)> {
        let (sides, packed) = spelling.trim_start_matches(EXACT).split_once(' ')?;
        let (width, height) = sides.split_once('x')?;
        Some((width.parse().ok()?, height.parse().ok()?, packed))
    }

    /// Refuses, without unpacking any, spellings that together claim more than `most` points.
    pub fn check_points<'a>(spellings: impl Iterator<Item = &'a str>, most: u64) -> Result<()> {
        let points = spellings.filter_map(Self::parts).map(|(width, height, _)| u64::from(width) * u64::from(height));
        if points.fold(0, u64::saturating_add) > most {
            refuse!("its maps have more than {} points", text::grouped(most));
        }
        Ok(())
    }

    pub fn from_spelling(spelling: &str) -> Result<Self> {
        let damaged = || Error::input("the attached file is damaged");
        let (width, height, packed) = Self::parts(spelling).ok_or_else(damaged)?;
        let packed = BASE64_STANDARD.decode(packed).map_err(|_| damaged())?;
        let count = u64::from(width) * u64::from(height);
        if !(1..=Self::MOST_POINTS).contains(&count) {
            return Err(damaged());
        }
        let mut points = memory::zeroed(count as usize)?;
        let mut unpacker = flate2::read::ZlibDecoder::new(&packed[..]);
        // Reading past the last point is what checks the sum.
        match unpacker.read_exact(&mut points).and_then(|()| unpacker.read(&mut [0])) {
            Ok(0) => Ok(Self::spelt(width, height, points, spelling.to_owned())),
            _ => Err(damaged()),
        }
    }
}

impl std::fmt::Debug for Raster {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}x{} {}", self.width, self.height, self.fingerprint)
    }
}

/// A file that a parameter names, with what was in it.
#[derive(Clone, Debug)]
pub struct Attachment {
    /// The file's name with no folder, since it goes into files and links that are handed on.
    pub name: Arc<str>,
    /// Where it was read, or where a version 1 file says that it is. It is never saved.
    pub path: Option<Arc<Path>>,
    /// `None` in a version 1 snapshot, which kept only the path.
    pub raster: Option<Arc<Raster>>,
}

impl PartialEq for Attachment {
    fn eq(&self, other: &Self) -> bool {
        match self.raster.as_ref().zip(other.raster.as_ref()) {
            Some((ours, theirs)) => ours.fingerprint == theirs.fingerprint,
            None => self.name == other.name,
        }
    }
}
