//! The inspector's facts, and the brushes.

use std::sync::Arc;

use rayon::prelude::*;

use super::map::Map;
use super::settings::{FOUNDING, MAP, Rules};
use super::{Factions, Plot, looks};
use crate::machine::memory;
use crate::model::{
    Attachment, Brush, BrushContext, BrushIcon, Cells, Fact, Parameters, Raster, Role, Scenario, Stroke, Surroundings,
    Tools, Value,
};
use crate::world::{Key, Rect, Site};
use crate::{Result, text};

const LAND: usize = 0;
const WATER: usize = 1;
const FIRST_FACTION: usize = 3;

impl Tools for Factions {
    fn brushes(&self, parameters: &Parameters) -> Vec<Brush> {
        let [land, water] = looks::GROUND.map(BrushIcon::Swatch);
        let mut brushes = vec![
            Brush::new("Land", "Turn water into land", Role::Paint, land),
            Brush::new("Water", "Turn land into water, drowning what is on it", Role::Paint, water),
            Brush::eraser("Remove cells"),
        ];
        brushes.extend(looks::factions(parameters).iter().zip(1..).map(|(faction, number)| {
            let help = "Place founders of this faction on land";
            Brush::new(format!("Faction {number}"), help, Role::Paint, BrushIcon::Swatch(faction.color))
        }));
        brushes
    }

    fn dab(&self, dab: &mut BrushContext<'_>, cells: &mut Cells) -> Result<()> {
        let (brush, key) = (dab.stroke.brush, Key::new(dab.seed, dab.tick, FOUNDING));
        let faction = brush
            .checked_sub(FIRST_FACTION)
            .and_then(|index| Some((index + 1, *looks::factions(dab.parameters).get(index)?)));
        dab.sites(cells).into_iter().try_for_each(|site| {
            let plot = Plot::get(cells, site)?;
            let painted = match (brush, faction) {
                (LAND, _) => Plot { water: 0, heading: 0, ..plot },
                (WATER, _) | (_, Some(_)) if plot.water != 0 => plot,
                (WATER, _) => Plot::WATER,
                (_, Some((number, faction))) => faction.founder(number, site, key),
                (_, None) => plot.vacated(),
            };
            painted.put(cells, site)
        })
    }

    fn painted_ground(&self, origin: &Scenario, strokes: &[&Stroke]) -> Result<Option<(&'static str, Value)>> {
        let strokes = Vec::from_iter(strokes.iter().filter(|stroke| [LAND, WATER].contains(&stroke.brush)));
        if strokes.is_empty() {
            return Ok(None);
        }
        let size = origin.size();
        let map = Map::of(size, origin.seed().unwrap_or_default(), &origin.parameters)?;
        let mut points: Vec<u8> = memory::zeroed(size.area() as usize)?;
        points.par_chunks_mut(size.width() as usize).zip(0..size.height()).for_each(|(row, y)| {
            row.iter_mut().zip(0..).for_each(|(point, x)| *point = map.is_water(Site::new(x, y)).into());
        });
        for stroke in strokes {
            for site in stroke.patches(size).flat_map(Rect::sites).filter(|site| stroke.covers(*site)) {
                points[site.y as usize * size.width() as usize + site.x as usize] = (stroke.brush == WATER).into();
            }
        }
        let raster = Some(Arc::new(Raster::new(size.width(), size.height(), points)?));
        Ok(Some((MAP.name(), Value::File(Attachment { name: "painted".into(), path: None, raster }))))
    }

    fn inspect(&self, around: &Surroundings, scenario: &Scenario) -> Result<Vec<Fact>> {
        let plot: Plot = bytemuck::pod_read_unaligned(&around.record);
        let rules = Rules::new(&scenario.parameters)?;
        let mut facts = vec![("Ground", if plot.water == 0 { "land" } else { "water" }.to_owned())];
        if plot.faction != 0 {
            facts.extend([
                ("Faction", plot.faction.to_string()),
                ("Health", if plot.sick == 0 { "healthy" } else { "sick" }.to_owned()),
                ("Strength", text::grouped(plot.strength)),
                ("Power", text::grouped(rules.power(plot.strength, plot.sick != 0))),
                ("Age", text::grouped(plot.age)),
                ("Period", text::grouped(plot.period)),
                ("Ticks to a child", text::grouped(plot.ticker)),
            ]);
            facts.extend((plot.water != 0).then(|| ("Heading", plot.direction().to_string())));
        }
        Ok(facts)
    }
}
