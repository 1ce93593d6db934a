//! The editor's arena, in which a design meets random cells.

use egui::Ui;

use crate::Result;
use crate::experiment::evolution::species::species;
use crate::model::{Sample, Scenario, Stroke};
use crate::models::competition::Competition;
use crate::sim::Command;
use crate::viewer::Miniature;
use crate::world::{Site, Size};

const SIDE: u32 = 64;
const TICKS: u64 = 900;

pub struct Trial {
    design: Sample,
    arena: Miniature,
}

impl Trial {
    /// Under the world's own rules and costs, on plain ground.
    pub fn new(design: &Sample, world: &Scenario) -> Result<Self> {
        let mut scenario =
            Scenario::of(&Competition)?.with_size(Size::fixed(SIDE, SIDE)).with_seed(1).with("density", 0.002)?;
        for (parameter, value) in world.parameters.iter().filter(|(parameter, _)| parameter.is_zoned) {
            scenario.parameters.put(parameter.name, value.clone());
        }
        let (mut arena, middle) = (Miniature::new(&scenario)?, Site::new(SIDE / 2, SIDE / 2));
        let brush = scenario.copying_brush().unwrap_or_default();
        arena.world.apply(Command::Stroke(Stroke {
            brush,
            from: middle,
            to: middle,
            width: 13,
            sample: Some(design.clone()),
        }))?;
        Ok(Self { design: design.clone(), arena })
    }

    pub fn goes_on_with(&self, design: &Sample) -> bool {
        self.design == *design && self.arena.world.tick() < TICKS
    }

    pub fn show(&mut self, ui: &mut Ui, width: f32) -> Result<()> {
        self.arena.show(ui, width)?;
        let counts = species(&mut self.arena.world)?;
        let (own, all) =
            (counts.last().map_or(0, |(_, cells)| *cells), counts.iter().map(|(_, cells)| cells).sum::<u64>());
        ui.weak(format!("Trial: {}% at tick {}", 100 * own / all.max(1), self.arena.world.tick()));
        Ok(())
    }
}
