//! A small world that runs inside a panel, on the window's own thread.

use egui::{Color32, ColorImage, Sense, TextureHandle, TextureOptions, Ui, Vec2};

use crate::Result;
use crate::exec::{Backend, Options};
use crate::model::Scenario;
use crate::sim::Simulation;
use crate::world::{Shading, View};

const TICKS_A_SECOND: f32 = 120.0;
/// The limit keeps a slow machine's panels responsive.
const MOST_TICKS_A_FRAME: f32 = 12.0;

pub struct Miniature {
    pub world: Simulation,
    texture: Option<TextureHandle>,
}

impl Miniature {
    pub fn new(scenario: &Scenario) -> Result<Self> {
        let options = Options { backend: Backend::Cpu, threads: Some(1), ..Options::default() };
        Ok(Self { world: Simulation::new(scenario, &options)?, texture: None })
    }

    /// Runs the ticks of one frame, and draws the world `width` points across.
    pub fn show(&mut self, ui: &mut Ui, width: f32) -> Result<()> {
        self.world
            .advance((ui.input(|input| input.unstable_dt) * TICKS_A_SECOND).clamp(1.0, MOST_TICKS_A_FRAME) as u64)?;
        let (size, shading) = (self.world.scenario().size(), Shading { is_solid: true, ..self.world.shading(0)? });
        let texels = self.world.paint(View::covering(size.rect(), 1, 1), &shading)?.into_host()?;
        let pixels = texels
            .iter()
            .map(|texel| texel.to_le_bytes())
            .map(|[red, green, blue, _]| Color32::from_rgb(red, green, blue));
        let image = ColorImage::new([size.width() as usize, size.height() as usize], pixels.collect());
        let texture = match &mut self.texture {
            Some(texture) => {
                texture.set(image, TextureOptions::NEAREST);
                texture
            }
            none => none.insert(ui.ctx().load_texture("miniature", image, TextureOptions::NEAREST)),
        };
        let (frame, _) = ui.allocate_exact_size(Vec2::new(width, width / texture.aspect_ratio()), Sense::hover());
        egui::Image::new(&*texture).paint_at(ui, frame);
        ui.ctx().request_repaint_after(std::time::Duration::from_millis(30));
        Ok(())
    }
}
