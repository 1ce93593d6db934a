//! The inspector's facts, and the brushes.

use super::settings::Rules;
use super::{Foragers, Plot};
use crate::model::{Brush, BrushContext, BrushIcon, Cells, Fact, Parameters, Role, Scenario, Surroundings, Tools};
use crate::world::Rgb;
use crate::{Result, text};

const FOOD_BRUSH: usize = 0;
const AGENT_BRUSH: usize = 1;

impl Tools for Foragers {
    fn brushes(&self, _: &Parameters) -> Vec<Brush> {
        vec![
            Brush::new("Food", "Fill sites with food", Role::Paint, BrushIcon::Swatch(Rgb::on_ramp(1.0))),
            Brush::new("Agents", "Add agents in full health", Role::Paint, BrushIcon::Icon('🐛')),
            Brush::eraser("Remove agents and food"),
        ]
    }

    fn inspect(&self, around: &Surroundings, _: &Scenario) -> Result<Vec<Fact>> {
        let plot: Plot = bytemuck::pod_read_unaligned(&around.record);
        let mut facts = vec![("Food here", text::grouped(plot.food))];
        match plot.agent {
            Plot::ALIVE => facts.extend([
                ("Physical health", text::grouped(plot.physical)),
                ("Mental health", text::grouped(plot.mental)),
            ]),
            Plot::DEAD => facts.push(("Dead agent, gone in", format!("{} ticks", plot.lingers))),
            _ => {}
        }
        Ok(facts)
    }

    fn dab(&self, dab: &mut BrushContext<'_>, cells: &mut Cells) -> Result<()> {
        let rules = Rules::new(dab.size, dab.parameters)?;
        dab.sites(cells).into_iter().try_for_each(|site| {
            let painted = match (dab.stroke.brush, Plot::get(cells, site)?) {
                (FOOD_BRUSH, plot) => Plot { food: rules.max_food as u16, ..plot },
                (AGENT_BRUSH, plot) => plot.with_agent(rules.max_physical as u16, rules.max_mental as u16),
                _ => Plot::with_food(0),
            };
            painted.put(cells, site)
        })
    }
}
