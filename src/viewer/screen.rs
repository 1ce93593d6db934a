//! The window's surface: the world's layers first, then the panels on top.

use std::sync::Arc;

use winit::window::Window;

use crate::exec::gpu::{Adapters, Gpu, is_software};
use crate::exec::{Canvas, Options};
use crate::render::{Camera, Presenter};
use crate::{Error, Result};

pub struct Screen {
    pub gpu: Gpu,
    /// Why that card may only draw, if it is so.
    pub hiding: Option<String>,
    instance: wgpu::Instance,
    window: Arc<Window>,
    /// `None` once it has been lost, until the next frame makes another.
    surface: Option<wgpu::Surface<'static>>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    presenter: Presenter,
    panels: egui_wgpu::Renderer,
    waiting: egui::TexturesDelta,
}

/// What became of a frame.
#[derive(Debug, PartialEq)]
pub enum Drawn {
    Shown,
    /// The window is hidden or has no size. It will say when that changes.
    Hidden,
    TryAgain,
    /// Other programs have taken the memory that a frame needs.
    Starved,
}

/// More than the panels' fonts take. egui allocates for those and for its shapes in a way that loses the device, and so
/// the world, if there is no room, so room is tried for just before.
const FONT_BYTES: u64 = 4 << 20;

/// An upper bound on the memory that egui takes for these shapes, as its buffers grow by doubling. It is small enough
/// to come out of memory that wgpu holds already, so the driver is not asked in every frame.
fn room_for(shapes: &[egui::ClippedPrimitive]) -> u64 {
    let bytes = |shape: &egui::ClippedPrimitive| match &shape.primitive {
        egui::epaint::Primitive::Mesh(mesh) => mesh.bytes_used() as u64,
        egui::epaint::Primitive::Callback(_) | egui::epaint::Primitive::Clear(_) => 0,
    };
    2 * shapes.iter().map(bytes).sum::<u64>()
}

fn create_surface(instance: &wgpu::Instance, window: &Arc<Window>) -> Result<wgpu::Surface<'static>> {
    instance
        .create_surface(Arc::clone(window))
        .map_err(|cause| Error::Device(format!("cannot draw to the window: {cause}")))
}

impl Screen {
    pub fn new(adapters: Adapters, window: Arc<Window>, options: &Options) -> Result<Self> {
        let surface = create_surface(&adapters.instance, &window)?;
        // A display may hang on a card that is hidden from jobs. That card then draws, and runs no world.
        let (software, hardware): (Vec<_>, Vec<_>) = adapters.list.iter().partition(|it| is_software(&it.get_info()));
        let mut in_order = hardware.into_iter().chain(&adapters.hidden).chain(software);
        let able = in_order.find(|adapter| options.device.is_none() && adapter.is_surface_supported(&surface));
        let adapter = able.map_or_else(|| adapters.choose(options.device.as_deref()), Ok)?;
        let mut configuration = surface
            .get_default_config(adapter, 1, 1)
            .ok_or_else(|| Error::Device(format!("{} cannot draw to this display", adapter.get_info().name)))?;
        // egui blends in sRGB values, so it wants a target that does not convert them.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let formats = surface.get_capabilities(adapter).formats;
        configuration.format =
            plain.into_iter().find(|format| formats.contains(format)).unwrap_or(configuration.format);
        configuration.present_mode = wgpu::PresentMode::AutoVsync;

        let gpu = Gpu::open(adapter, options.portable)?;
        let hiding = adapters.hiding().filter(|_| adapters.hidden.contains(adapter));
        let presenter = Presenter::new(&gpu, configuration.format)?;
        let panel_options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let panels = gpu.scoped(|| egui_wgpu::Renderer::new(&gpu.device, configuration.format, panel_options))?;
        let (instance, surface) = (adapters.instance, Some(surface));
        Ok(Self {
            gpu,
            hiding,
            instance,
            window,
            surface,
            configuration,
            is_configured: false,
            presenter,
            panels,
            waiting: egui::TexturesDelta::default(),
        })
    }

    fn acquire(&mut self) -> Result<Result<wgpu::SurfaceTexture, Drawn>> {
        let (size, longest) = (self.window.inner_size(), self.gpu.device.limits().max_texture_dimension_2d);
        if size.width == 0 || size.height == 0 || self.window.is_minimized() == Some(true) {
            return Ok(Err(Drawn::Hidden));
        }
        let surface = match self.surface.take() {
            Some(surface) => self.surface.insert(surface),
            None => self.surface.insert(create_surface(&self.instance, &self.window)?),
        };
        let size = (size.width.min(longest), size.height.min(longest));
        if !self.is_configured || size != (self.configuration.width, self.configuration.height) {
            (self.configuration.width, self.configuration.height) = size;
            let _held = self.gpu.hold_queue();
            // This can fail while the window is changing size under it, which harms nothing else.
            self.is_configured = self.gpu.scoped(|| surface.configure(&self.gpu.device, &self.configuration)).is_ok();
        }
        let outcome = if self.is_configured { self.gpu.scoped(|| surface.get_current_texture()).ok() } else { None };
        self.gpu.check()?;
        let response = Response::to(outcome);
        self.is_configured &= response.keeps_configuration;
        if !response.keeps_surface {
            self.surface = None;
        }
        Ok(response.frame)
    }

    pub fn draw(
        &mut self,
        layers: &[(&Arc<Canvas>, Camera)],
        shapes: &[egui::ClippedPrimitive],
        textures: &mut egui::TexturesDelta,
        pixels_per_point: f32,
    ) -> Result<Drawn> {
        // Fonts arrive only once, so they are kept even from a frame that is never shown.
        self.waiting.append(std::mem::take(textures));
        let drawn = self.draw_with_room(layers, shapes, pixels_per_point);
        let Err(Error::TooLarge(_)) = drawn else { return drawn };
        // It may hold a frame that was never shown.
        self.is_configured = false;
        Ok(Drawn::Starved)
    }

    fn draw_with_room(
        &mut self,
        layers: &[(&Arc<Canvas>, Camera)],
        shapes: &[egui::ClippedPrimitive],
        pixels_per_point: f32,
    ) -> Result<Drawn> {
        if !self.waiting.set.is_empty() {
            self.gpu.check_room(FONT_BYTES)?;
        }
        for (id, changes) in self.waiting.set.drain() {
            changes.iter().for_each(|change| self.panels.update_texture(&self.gpu.device, &self.gpu.queue, id, change));
        }
        let unused = std::mem::take(&mut self.waiting.free);
        let drawn = match self.acquire()? {
            Ok(frame) => self.draw_frame(frame, layers, shapes, pixels_per_point).map(|()| Drawn::Shown),
            Err(why) => Ok(why),
        };
        unused.iter().for_each(|id| self.panels.free_texture(id));
        drawn
    }

    fn draw_frame(
        &mut self,
        frame: wgpu::SurfaceTexture,
        layers: &[(&Arc<Canvas>, Camera)],
        shapes: &[egui::ClippedPrimitive],
        pixels_per_point: f32,
    ) -> Result<()> {
        let (Gpu { device, queue, .. }, mut encoder) = (&self.gpu, self.gpu.encoder());
        self.presenter.draw(&mut encoder, &frame.texture, layers)?;

        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [frame.texture.width(), frame.texture.height()],
            pixels_per_point,
        };
        self.gpu.check_room(room_for(shapes))?;
        self.panels.update_buffers(device, queue, &mut encoder, shapes, &screen);
        let mut pass = Presenter::begin_pass(&mut encoder, &frame.texture, wgpu::LoadOp::Load).forget_lifetime();
        self.panels.render(&mut pass, shapes, &screen);
        drop(pass);
        self.gpu.submit(encoder)?;
        self.window.pre_present_notify();
        // A surface that goes between drawing and showing is found out, and mended, in the next frame.
        self.is_configured &= self.gpu.scoped(|| queue.present(frame)).is_ok();
        self.gpu.check()
    }
}

/// What to do about each answer that a surface can give.
#[derive(Debug)]
struct Response {
    frame: Result<wgpu::SurfaceTexture, Drawn>,
    keeps_configuration: bool,
    keeps_surface: bool,
}

impl Response {
    /// `None` stands for a surface that could not even be asked.
    fn to(outcome: Option<wgpu::CurrentSurfaceTexture>) -> Self {
        use wgpu::CurrentSurfaceTexture as Outcome;
        let (frame, keeps_configuration, keeps_surface) = match outcome {
            Some(Outcome::Success(frame)) => (Ok(frame), true, true),
            Some(Outcome::Suboptimal(frame)) => (Ok(frame), false, true),
            Some(Outcome::Occluded) => (Err(Drawn::Hidden), true, true),
            Some(Outcome::Timeout) => (Err(Drawn::TryAgain), true, true),
            Some(Outcome::Outdated) => (Err(Drawn::TryAgain), false, true),
            Some(Outcome::Lost | Outcome::Validation) | None => (Err(Drawn::TryAgain), false, false),
        };
        Self { frame, keeps_configuration, keeps_surface }
    }
}

#[cfg(test)]
mod tests {
    use wgpu::CurrentSurfaceTexture::{Lost, Occluded, Outdated};

    use super::*;

    #[test]
    fn a_lost_surface_is_made_again_and_an_outdated_one_is_configured_again() {
        let responses = [Lost, Outdated, Occluded].map(|outcome| Response::to(Some(outcome)));
        assert_eq!(
            responses.map(|it| (it.frame.err(), it.keeps_configuration, it.keeps_surface)),
            [
                (Some(Drawn::TryAgain), false, false),
                (Some(Drawn::TryAgain), false, true),
                (Some(Drawn::Hidden), true, true)
            ]
        );
    }
}
