//! Snapshots, pictures and video.

use std::path::{Path, PathBuf};

use pyo3::prelude::*;

use super::values::GivenRect;
use super::world::{Followed, World};
use super::{calls, values};
use crate::files::output::Output;
use crate::files::paths::Content;
use crate::io::snapshot::Annex;
use crate::io::video::{Video, VideoPlan};
use crate::render::FrameSize;
use crate::{Error, Picture, Result, Simulation, Size};

impl Followed {
    fn annexes(&mut self) -> Result<Vec<Annex>> {
        self.tree.iter_mut().map(|tree| tree.annex(&mut self.world)).collect()
    }
}

#[pyfunction]
pub fn save(py: Python<'_>, world: &World, path: PathBuf) -> PyResult<()> {
    world.with(py, |followed| {
        Content::SNAPSHOT.check_name(&path)?;
        let (output, annexes) = (Output::hold(&path)?, followed.annexes()?);
        followed.world.save_to(&output, &annexes)
    })
}

#[pyfunction]
pub fn snapshot(py: Python<'_>, world: &World) -> PyResult<Vec<u8>> {
    world.with(py, |followed| {
        let (mut bytes, annexes) = (Vec::new(), followed.annexes()?);
        crate::io::snapshot::write(&mut followed.world, &annexes, &mut bytes, Path::new("the pickle")).map(|()| bytes)
    })
}

/// How to show a world: a colour mode and a frame's size, as the command line spells them.
#[derive(FromPyObject)]
pub struct Look(Option<String>, Option<String>);

impl Look {
    fn of(&self, world: &Simulation) -> Result<(usize, Option<FrameSize>)> {
        let Self(color, frame) = self;
        let frame = frame.as_deref().map(str::parse).transpose()?;
        Ok((world.scenario().about().color_mode(color.as_deref())?, frame))
    }
}

/// It covers the sites that an array does, unless those are none.
#[pyfunction]
pub fn picture(py: Python<'_>, world: &World, look: Look) -> PyResult<Py<PyAny>> {
    let picture = world.with(py, |Followed { world, .. }| {
        let (color_mode, frame) = look.of(world)?;
        let sites = world.extent_if_any().unwrap_or_else(|| world.pictured_sites());
        Picture::of(world, sites, color_mode, frame.unwrap_or_else(|| FrameSize::unenlarged(sites)))
    })?;
    let shape = vec![picture.height() as usize, picture.width() as usize, 3];
    values::shaped(py, picture.rgb, shape)
}

/// A small one, for a notebook.
#[pyfunction]
pub fn png(py: Python<'_>, world: &World) -> PyResult<Vec<u8>> {
    world.with(py, |Followed { world, .. }| {
        let sites = world.pictured_sites();
        let (picture, mut bytes) = (Picture::of(world, sites, 0, FrameSize::for_sites(sites, 1024))?, Vec::new());
        crate::io::png::encode(&picture, Vec::new(), &mut bytes).map_err(Error::writing(Path::new("the picture")))?;
        Ok(bytes)
    })
}

#[pyfunction]
pub fn save_png(py: Python<'_>, world: &World, path: PathBuf, look: Look) -> PyResult<()> {
    world.with(py, |Followed { world, warnings, .. }| {
        let (color_mode, frame) = look.of(world)?;
        Content::PNG.check_name(&path)?;
        world.write_png(&Output::hold(&path)?, color_mode, frame).map(|(_, warning)| warnings.extend(warning))
    })
}

/// A video in the making.
#[pyclass(module = "cellarium._native")]
pub struct Film {
    /// `None` once it is finished.
    video: Option<Video>,
    color_mode: usize,
}

#[pymethods]
impl Film {
    #[new]
    fn start(py: Python<'_>, world: &World, path: PathBuf, look: Look, rate: u32) -> PyResult<Self> {
        world.with(py, |followed| {
            let (color_mode, frame) = look.of(&followed.world)?;
            let frame = frame.unwrap_or_else(|| FrameSize::for_video(followed.world.scenario().size()));
            Ok(Self { video: Some(VideoPlan::new(Output::hold(&path)?, frame, rate)?.start()?), color_mode })
        })
    }

    /// Returns the sites that the frame shows, if those are a new view of the plane.
    fn add(&mut self, py: Python<'_>, world: &World) -> PyResult<Option<GivenRect>> {
        let Some(video) = &mut self.video else { return Ok(None) };
        let view = world.with(py, |followed| video.add_world(&mut followed.world, self.color_mode))?;
        Ok(view.map(|sites| values::as_given(Size::PLANE, sites)))
    }

    /// One with no frame replaces no file.
    fn finish(&mut self, py: Python<'_>) -> PyResult<()> {
        calls::short(py, || self.video.take().filter(|video| video.frames > 0).map_or(Ok(()), Video::finish))
    }
}
