//! The inspector's facts, the brushes, and cells as files.

use super::cell::{Cell, Labels, Ruleset};
use super::founders::random_founder;
use super::parameters::Settings;
use super::settings::{BRUSH_GENOME, BRUSH_HUE, BRUSH_PLACE};
use super::terrain::{self, Ground, Terrain};
use super::{Competition, Genome, colors, genome, species};
use crate::error::refuse;
use crate::model::{
    Brush, BrushContext, BrushIcon, CellFiles, Cells, Fact, Parameters, Role, Sample, Scenario, SpeciesKey, Stroke,
    Surroundings, Tools, Zone,
};
use crate::world::{Chance, DigestSum, Fingerprint, Key, Rgb, Site, Size};
use crate::{Result, text};

const FOUNDERS: usize = 0;
const ERASE: usize = 1;

const METEOR: usize = 3;
/// Rock, plain ground, and then each zone.
const FIRST_GROUND: usize = 4;

/// The share of the sites under the brush that get a founder.
const SCATTER: f64 = 0.1;
/// The species of those founders.
const SCATTERED: &str = "painted";
/// In bytes, as for the name of a file.
const LONGEST_NAME: usize = 255;
/// This many of a world's highest founders' numbers are kept for cells from genome files.
const OUTSIDERS: u32 = 1 << 20;

pub const fn first_outsider(size: Size) -> u32 {
    Labels::founder_limit(size) - OUTSIDERS
}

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
        match (dab.stroke.brush, &dab.stroke.sample) {
            (FOUNDERS, _) => scatter_founders(dab, cells)?,
            (ERASE, _) => dab.fill(cells, None),
            (METEOR, _) => strike(dab, cells)?,
            (_, Some(Sample { record, name })) => {
                let named = name.as_ref().zip(living(record)).map(|(name, cell)| (name, numbered_for(dab.size, &cell)));
                if let Some((name, cell)) = &named {
                    dab.species.enrol(cell.founder(), &species::kin(name, cell.rules()));
                }
                dab.fill(cells, Some(named.as_ref().map_or(record, |(_, cell)| bytemuck::bytes_of(cell))));
            }
            (_, None) => refuse!("pick a cell before painting its clones"),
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

    fn write(&self, Sample { record, name }: &Sample, scenario: &Scenario, tick: u64) -> Option<String> {
        let cell = living(record)?;
        let genome =
            Genome::found(*cell.rules(), &format!("A descendant of founder {}", cell.founder()), scenario, tick);
        Some(genome.to_json_with(&[("name", name.as_deref().into()), ("hue", degrees_of(cell.hue()).into())]))
    }

    fn read(&self, text: &str, stem: &str) -> Option<Result<Sample>> {
        let read = || {
            let rules = genome::parse(text)?.rules;
            let keys: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
            let name = keys["name"].as_str().map(str::trim).filter(|name| (1..=LONGEST_NAME).contains(&name.len()));
            let name = name.unwrap_or(stem);
            Ok(match keys["hue"].as_f64() {
                Some(hue) => creature(name, hue.rem_euclid(360.0) as u16, &rules),
                None => Sample { record: bytemuck::bytes_of(&outsider(&rules)).to_vec(), name: Some(name.to_owned()) },
            })
        };
        genome::is_genome(text).then(read)
    }
}

/// A cell's hue, with 360 to a turn.
pub fn degrees_of(hue: u16) -> u16 {
    ((u32::from(hue) * 360 + 32_768) / 65_536 % 360) as u16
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
        let number = dab.size.area() + 1 + dab.added;
        if number >= Labels::founder_limit(dab.size).into() {
            refuse!("this world has used up its numbers for founders");
        }
        // Keyed by the founder's number in place of the tick, so that no two are alike.
        let [genome, hue] = [BRUSH_GENOME, BRUSH_HUE].map(|stream| Key::new(dab.seed, number, stream));
        Cell::put(cells, site, Some(&random_founder(&settings, number as u32, site, genome, hue)))?;
        dab.added += 1;
        dab.species.enrol(number as u32, &SpeciesKey { name: SCATTERED.to_owned(), content: None });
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

/// A cell for the Clones brush. Its founder's number depends on its name too, so that a renamed creature is a species
/// of its own.
pub fn creature(name: &str, degrees: u16, rules: &Ruleset) -> Sample {
    let [a, b, c, d, ..] = Fingerprint::of(&[name.as_bytes(), bytemuck::cast_slice(rules)]).bytes();
    let labels =
        Labels::of_founder(outsiders_number(u32::from_le_bytes([a, b, c, d])), u32::from(degrees % 360) * 65_536 / 360);
    Sample { record: bytemuck::bytes_of(&Cell::from_parts(1, labels, rules)).to_vec(), name: Some(name.to_owned()) }
}

const fn outsiders_number(hash: u32) -> u32 {
    Labels::USUAL_FOUNDER_LIMIT - 1 - (hash >> 12)
}

/// A cell for the Clones brush, from a genome file. Its founder's number comes from its rules, and lies in the top
/// part of the range, which other brushes reach only after adding tens of millions of cells.
fn outsider(rules: &Ruleset) -> Cell {
    let [number, hue] = DigestSum::of_site(Site::new(0, 0), &bytemuck::pod_collect_to_vec(rules)).0;
    Cell::from_parts(1, Labels::of_founder(outsiders_number(number), hue >> 16), rules)
}

/// In the largest worlds an outsider's usual number is some site's, so it moves up with the limit.
pub fn numbered_for(size: Size, cell: &Cell) -> Cell {
    let below_limit = Labels::USUAL_FOUNDER_LIMIT.wrapping_sub(cell.founder());
    let founder =
        if (1..=OUTSIDERS).contains(&below_limit) { Labels::founder_limit(size) - below_limit } else { cell.founder() };
    Cell::from_parts(cell.energy(), Labels { founder, ..cell.labels() }, cell.rules())
}
