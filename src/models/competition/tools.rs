//! The inspector's facts, the brushes, and cells as files.

use super::cell::{Cell, Labels, Ruleset};
use super::founders::random_founder;
use super::settings::{BRUSH_GENOME, BRUSH_HUE, BRUSH_PLACE, Settings};
use super::terrain::{Ground, Terrain};
use super::{Competition, Genome, genome, species};
use crate::error::refuse;
use crate::model::{Brush, Cells, Dab, Fact, Kin, Parameters, Role, Sample, Scenario, Specimens, Surroundings, Tools};
use crate::world::{Chance, DigestSum, Key, Site, Size};
use crate::{Result, text};

const FOUNDERS: usize = 0;
const ERASE: usize = 1;

const BRUSHES: &[Brush] = &[
    Brush { name: "Founders", help: "Scatter new cells with random rules", role: Role::Paint },
    Brush { name: "Erase", help: "Remove cells", role: Role::Erase },
    Brush { name: "Clones", help: "Paint copies of the picked cell", role: Role::Copy },
];

/// The share of the sites under the brush that get a founder.
const SCATTER: f64 = 0.1;
/// The species of those founders.
const SCATTERED: &str = "painted";
/// So many of a world's highest founders' numbers are for cells from genome files.
const OUTSIDERS: u32 = 1 << 20;

pub const fn first_outsider(size: Size) -> u32 {
    Labels::founder_limit(size) - OUTSIDERS
}

impl Tools for Competition {
    fn brushes(&self, _: &Parameters) -> &'static [Brush] {
        BRUSHES
    }

    fn dab(&self, dab: &mut Dab<'_>, cells: &mut Cells) -> Result<()> {
        match (dab.stroke.brush, &dab.stroke.sample) {
            (FOUNDERS, _) => scatter_founders(dab, cells)?,
            (ERASE, _) => dab.fill(cells, None),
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
        let mut facts = vec![
            ("Energy", text::grouped(cell.energy())),
            ("Founder", text::grouped(cell.founder())),
            ("Generation", text::grouped(cell.generation())),
            ("Next tick", if divides { "divides" } else { "stays" }.to_owned()),
        ];
        facts.extend((ground != Ground::PLAIN).then(|| ("Zone", ground.0.to_string())));
        Ok(facts)
    }
}

impl Specimens for Competition {
    fn noun(&self) -> &'static str {
        "genome"
    }

    fn write(&self, record: &[u8], scenario: &Scenario, tick: u64) -> Option<String> {
        let cell = living(record)?;
        Some(
            Genome::found(*cell.rules(), &format!("A descendant of founder {}", cell.founder()), scenario, tick)
                .to_json(),
        )
    }

    fn read(&self, text: &str) -> Option<Result<Vec<u8>>> {
        genome::is_genome(text).then(|| Ok(bytemuck::bytes_of(&outsider(&genome::parse(text)?.rules)).to_vec()))
    }
}

fn living(record: &[u8]) -> Option<Cell> {
    Some(bytemuck::pod_read_unaligned::<Cell>(record)).filter(|cell| cell.energy() != 0)
}

/// The cell in the middle, and its neighbourhood.
pub fn cell_in(around: &Surroundings) -> Option<(Cell, u8)> {
    let occupied = around.neighbours.iter().map(|record| record.as_deref().and_then(living).is_some());
    Some((living(&around.record)?, occupied.zip(0..).map(|(occupied, bit)| u8::from(occupied) << bit).sum()))
}

fn scatter_founders(dab: &mut Dab<'_>, cells: &mut Cells) -> Result<()> {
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
        dab.species.enrol(number as u32, &Kin { name: SCATTERED.to_owned(), content: None });
    }
    Ok(())
}

/// A cell for the Clones brush, from a genome file. Its founder's number comes from its rules, and lies in the top
/// part of the range, which other brushes reach only after adding tens of millions of cells.
fn outsider(rules: &Ruleset) -> Cell {
    let [number, hue] = DigestSum::of_site(Site::new(0, 0), &bytemuck::pod_collect_to_vec(rules)).0;
    Cell::from_parts(1, Labels::of_founder(Labels::USUAL_FOUNDER_LIMIT - 1 - (number >> 12), hue >> 16), rules)
}

/// In the largest worlds an outsider's usual number is some site's, so it moves up with the limit.
pub fn numbered_for(size: Size, cell: &Cell) -> Cell {
    let below_limit = Labels::USUAL_FOUNDER_LIMIT.wrapping_sub(cell.founder());
    let founder =
        if (1..=OUTSIDERS).contains(&below_limit) { Labels::founder_limit(size) - below_limit } else { cell.founder() };
    Cell::from_parts(cell.energy(), Labels { founder, ..cell.labels() }, cell.rules())
}
