//! Files that one key or click writes: screenshots, recordings and single cells.

use std::path::PathBuf;

use crate::Result;
use crate::error::refuse;
use crate::exec::gpu::Gpu;
use crate::files::output::Output;
use crate::io::png;
use crate::io::video::{Video, VideoPlan, has_ffmpeg};
use crate::model::Sample;
use crate::render::{Camera, FrameSize, Presenter};
use crate::sim::Simulation;
use crate::world::{Shading, Site};

const LONGEST_VIDEO_SIDE: f64 = 1280.0;

pub struct Recorder {
    gpu: Gpu,
    /// Made when first needed.
    presenter: Option<Presenter>,
    folder: PathBuf,
    video: Option<Video>,
}

impl Recorder {
    pub fn new(gpu: &Gpu, folder: PathBuf) -> Self {
        Self { gpu: gpu.clone(), presenter: None, folder, video: None }
    }

    fn presenter(&mut self) -> Result<&mut Presenter> {
        let made = self.presenter.take().map_or_else(|| Presenter::new(&self.gpu, wgpu::TextureFormat::Rgba8Unorm), Ok);
        Ok(self.presenter.insert(made?))
    }

    /// A name that nothing has yet, so that no key press can overwrite a file.
    fn unused_path(&self, world: &Simulation, ending: &str) -> PathBuf {
        let stem = format!("cellarium-{}-{}", world.scenario().model(), world.tick());
        let mut path = self.folder.join(format!("{stem}.{ending}"));
        for copy in 2.. {
            if !path.exists() {
                break;
            }
            path = self.folder.join(format!("{stem}-{copy}.{ending}"));
        }
        path
    }

    /// Returns what to tell the user.
    pub fn screenshot(&mut self, world: &mut Simulation, shading: &Shading, camera: Camera) -> Result<String> {
        let camera = camera.cropped(world.scenario().size());
        let (path, picture) = (self.unused_path(world, "png"), self.presenter()?.capture(world, shading, camera)?);
        let warning = png::write(&picture, world, &Output::now(&path)?)?;
        Ok(warning.unwrap_or_else(|| format!("Wrote {}", path.display())))
    }

    pub fn save_cell(&self, world: &Simulation, cell: &Sample, site: Site) -> Result<PathBuf> {
        let cell_files = world.scenario().about().cell_files;
        let Some(file) = cell_files.and_then(|it| it.write(cell, world.scenario(), world.tick())) else {
            refuse!("there is no longer a cell at {site}")
        };
        let path = self.unused_path(world, "json");
        Output::now(&path)?.write_text(&file).map(|()| path)
    }

    pub fn frames(&self) -> Option<u64> {
        self.video.as_ref().map(|video| video.frames)
    }

    pub fn start(&mut self, world: &Simulation, camera: Camera) -> Result<PathBuf> {
        let [width, height] = camera.cropped(world.scenario().size()).extent;
        let shrink = (LONGEST_VIDEO_SIDE / width.max(height)).min(1.0);
        let [width, height] = [width, height].map(|side| ((side * shrink) as u32 & !1).max(2));
        let path = self.unused_path(world, if has_ffmpeg() { "mp4" } else { "gif" });
        self.video =
            Some(VideoPlan::new(Output::hold(&path)?, FrameSize { width, height }, VideoPlan::DEFAULT_RATE)?.start()?);
        Ok(path)
    }

    /// Adds a frame, if recording. A failure ends the recording.
    pub fn add_frame(&mut self, world: &mut Simulation, shading: &Shading, camera: Camera) -> Result<()> {
        let Some(mut video) = self.video.take() else { return Ok(()) };
        // The window may have been resized, but the video cannot be.
        let extent = [video.plan.size.width, video.plan.size.height].map(f64::from);
        let camera = camera.cropped(world.scenario().size());
        let scale = (extent[0] / camera.extent[0]).max(extent[1] / camera.extent[1]);
        let camera = Camera { extent, zoom: camera.zoom * scale, density: camera.density * scale, ..camera };
        video.add(&self.presenter()?.capture(world, shading, camera)?)?;
        self.video = Some(video);
        Ok(())
    }

    /// The file, if there was a recording.
    pub fn stop(&mut self) -> Result<Option<PathBuf>> {
        let Some(video) = self.video.take() else { return Ok(None) };
        let path = video.plan.output.path().to_owned();
        video.finish().map(|()| Some(path))
    }
}
