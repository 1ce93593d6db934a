//! A world's own methods that write it out.

use std::io::Write;
use std::path::Path;

use super::export::Export;
use super::{png, snapshot};
use crate::Result;
use crate::files::output::Output;
use crate::files::paths::Content;
use crate::render::{FrameSize, Picture};
use crate::sim::Simulation;
use crate::world::Rect;

impl Simulation {
    /// Writes a snapshot. Whatever was at `path` stays whole until the new one is.
    ///
    /// # Errors
    /// If the name promises another format, the file cannot be written, or the device fails.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        Content::SNAPSHOT.check_name(path.as_ref())?;
        self.save_to(&Output::now(path.as_ref())?, &[])
    }

    pub(crate) fn save_to(&mut self, output: &Output, annexes: &[snapshot::Annex]) -> Result<()> {
        snapshot::save(self, annexes, output)
    }

    /// Writes the bytes that [`Self::save`] does, to anything: a `Vec<u8>`, say.
    ///
    /// # Errors
    /// If `to` or the device fails.
    pub fn write_snapshot(&mut self, mut to: impl Write) -> Result<()> {
        snapshot::write(self, &[], &mut to, Path::new("the snapshot"))
    }

    /// Writes a picture of the whole world in the named colour mode, or in the model's first. Opening the picture
    /// rebuilds the world. Where its edits are too large for that, [`Self::warnings`] gains a line that says so.
    ///
    /// # Errors
    /// For an unknown mode, and as [`Self::save`].
    pub fn save_png(&mut self, path: impl AsRef<Path>, color: Option<&str>) -> Result<()> {
        let mode = self.scenario().about().color_mode(color)?;
        Content::PNG.check_name(path.as_ref())?;
        let (_, warning) = self.write_png(&Output::now(path.as_ref())?, mode, None)?;
        self.warnings.extend(warning);
        Ok(())
    }

    /// Returns the sites that the picture shows, and any warning from [`png::write`].
    pub(crate) fn write_png(
        &mut self,
        output: &Output,
        color_mode: usize,
        size: Option<FrameSize>,
    ) -> Result<(Rect, Option<String>)> {
        let sites = self.pictured_sites();
        let picture = Picture::of(self, sites, color_mode, size.unwrap_or_else(|| FrameSize::for_still(sites)))?;
        Ok((picture.sites, png::write(&picture, self, output)?))
    }

    /// Writes the state as NumPy arrays: into a folder, or into one file if the name ends in `.npz`. They cover its
    /// [extent](Self::extent), and on the endless plane the array `corner` says where that is.
    ///
    /// # Errors
    /// As [`Self::save`].
    pub fn export(&mut self, path: impl AsRef<Path>) -> Result<()> {
        Export::hold(path.as_ref(), self.scenario().about().fields.to_vec())?.write(self, drop)
    }
}
