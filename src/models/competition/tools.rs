//! The inspector's facts, the brushes, and cells as files.

use super::cell::{Cell, LAYOUT, Ruleset};
use super::founders::random_founder;
use super::parameters::Settings;
use super::settings::{BRUSH_GENOME, BRUSH_PLACE};
use super::terrain::{self, Ground, Terrain};
use super::{Competition, colors, genome};
use crate::model::individuals::labels::first_outsider;
use crate::model::individuals::{BRUSH_HUE, Labels, brushes};
use crate::model::{
    Brush, BrushContext, BrushIcon, CellFiles, Cells, Fact, Parameters, Role, Sample, Scenario, Stroke, Surroundings,
    Tools, Zone,
};
use crate::world::{Chance, Key, Rgb, Site};
use crate::{Result, text};

const FOUNDERS: usize = 0;
const ERASE: usize = 1;

const METEOR: usize = 3;
/// Rock, plain ground, and then each zone.
const FIRST_GROUND: usize = 4;

/// The share of the sites under the brush that get a founder.
const SCATTER: f64 = 0.1;

impl Tools for Competition {
    fn brushes(&self, _: &Parameters) -> Vec<Brush> {
        let mut brushes = vec![
            Brush::new("Founders", "Scatter new cells with random rules", Role::Paint, BrushIcon::Icon('🌿')),
            Brush::eraser("Remove cells"),
            Brush::copier("Clones"),
            Brush::new("Meteor", "Click to wipe out a wide area", Role::Strike, BrushIcon::Icon('🌠')),
            Brush::new(
                "Rock",
                "Build walls that no cell can enter",
                Role::Ground(None),
                BrushIcon::Swatch(colors::ROCK),
            ),
            Brush::new("Plain", "Take away rock and zones", Role::ClearGround, BrushIcon::Swatch(Rgb::EMPTY)),
        ];
        brushes.extend(Zone::all().map(|zone| {
            let (help, swatch) = ("Paint ground with rules of its own", BrushIcon::Swatch(Ground::color_of(zone)));
            Brush::new(format!("Zone {}", zone.number()), help, Role::Ground(Some(zone)), swatch)
        }));
        brushes
    }

    fn reshape(&self, stroke: &Stroke, scenario: &Scenario) -> Result<Option<Scenario>> {
        let ground = |position: usize| position.checked_sub(1).map_or(Ground::ROCK, |number| Ground(number as u8));
        stroke
            .brush
            .checked_sub(FIRST_GROUND)
            .map(|position| terrain::painted(scenario, stroke, ground(position)))
            .transpose()
    }

    fn dab(&self, dab: &mut BrushContext<'_>, cells: &mut Cells) -> Result<()> {
        match dab.stroke.brush {
            FOUNDERS => scatter_founders(dab, cells)?,
            ERASE => dab.fill(cells, None),
            METEOR => strike(dab, cells)?,
            _ => brushes::paint_clones(LAYOUT, dab, cells)?,
        }
        Ok(())
    }

    fn inspect(&self, around: &Surroundings, scenario: &Scenario) -> Result<Vec<Fact>> {
        let Some((cell, neighbourhood)) = cell_in(around) else { return Ok(Vec::new()) };
        let rules = Settings::new(&scenario.parameters).ecology.neutral.unwrap_or(*cell.rules());
        let divides = cell.energy() >= rules[usize::from(neighbourhood)].threshold();
        let ground = Terrain::of(&scenario.parameters, scenario.size()).at(around.site);
        // The number of a founder from a file or the editor is only a hash.
        let founder = Some(cell.founder()).filter(|founder| *founder < first_outsider(scenario.size()));
        let mut facts = Vec::from_iter(founder.map(|founder| ("Founder", text::grouped(founder))));
        facts.extend([
            ("Energy", text::grouped(cell.energy())),
            ("Generation", text::grouped(cell.generation())),
            ("Next tick", if divides { "divides" } else { "stays" }.to_owned()),
        ]);
        facts.extend((ground != Ground::PLAIN).then(|| ("Zone", ground.0.to_string())));
        Ok(facts)
    }
}

impl CellFiles for Competition {
    fn noun(&self) -> &'static str {
        "genome"
    }

    fn write(&self, cell: &Sample, scenario: &Scenario, tick: u64) -> Option<String> {
        brushes::to_json(self, cell, scenario, tick)
    }

    fn read(&self, text: &str, stem: &str) -> Option<Result<Sample>> {
        let read = || {
            let rules = genome::parse(text)?.rules;
            let (name, labels) = brushes::outsider(bytemuck::bytes_of(&rules), text, stem);
            Ok(sample(name, labels, &rules))
        };
        genome::is_genome(text).then(read)
    }
}

pub fn living(record: &[u8]) -> Option<Cell> {
    Some(bytemuck::pod_read_unaligned::<Cell>(record)).filter(|cell| cell.energy() != 0)
}

/// The cell in the middle, and its neighbourhood.
pub fn cell_in(around: &Surroundings) -> Option<(Cell, u8)> {
    let occupied = around.neighbours.iter().map(|record| record.as_deref().and_then(living).is_some());
    Some((living(&around.record)?, occupied.zip(0..).map(|(occupied, bit)| u8::from(occupied) << bit).sum()))
}

fn scatter_founders(dab: &mut BrushContext<'_>, cells: &mut Cells) -> Result<()> {
    let (settings, place) = (Settings::new(dab.parameters), Key::new(dab.seed, dab.tick, BRUSH_PLACE));
    for site in dab.sites(cells) {
        // The site under the pointer always gets one, or a small brush would often do nothing.
        if site != dab.stroke.to && !Chance::new(SCATTER).happens(place.draw(site, 0)[0]) {
            continue;
        }
        let number = brushes::new_founder(dab)?;
        // Keyed by the founder's number in place of the tick, so that no two are alike.
        let [genome, hue] = [BRUSH_GENOME, BRUSH_HUE].map(|stream| Key::new(dab.seed, number.into(), stream));
        Cell::put(cells, site, Some(&random_founder(&settings, number, site, genome, hue)))?;
    }
    Ok(())
}

/// All die within seven tenths of the radius. Beyond that, ever more are spared.
fn strike(dab: &BrushContext<'_>, cells: &mut Cells) -> Result<()> {
    let (key, middle) = (Key::new(dab.seed, dab.tick, BRUSH_PLACE), dab.stroke.to);
    let rim = u64::from(dab.stroke.width).pow(2) / 4;
    let is_hit = |site: &Site| {
        let squared = u64::from(site.x.abs_diff(middle.x)).pow(2) + u64::from(site.y.abs_diff(middle.y)).pow(2);
        2 * squared <= rim + ((rim * u64::from(key.draw(*site, 1)[0])) >> 32)
    };
    dab.sites(cells).into_iter().filter(is_hit).try_for_each(|site| Cell::put(cells, site, None))
}

/// A cell for the Clones brush.
pub fn creature(name: &str, degrees: u16, rules: &Ruleset) -> Sample {
    sample(name.to_owned(), brushes::labels_of_creature(name, degrees, bytemuck::bytes_of(rules)), rules)
}

fn sample(name: String, labels: Labels, rules: &Ruleset) -> Sample {
    Sample { record: bytemuck::bytes_of(&Cell::from_parts(1, labels, rules)).to_vec(), name: Some(name) }
}
