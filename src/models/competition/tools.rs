//! The inspector's facts, and the brushes.

use super::cell::{Cell, Labels, Ruleset};
use super::founders::random_founder;
use super::settings::{BRUSH_GENOME, BRUSH_HUE, BRUSH_PLACE, Settings};
use crate::engine::{Brush, Cells, Dab, Inspection, Role, RuleChart, Simulation};
use crate::error::refuse;
use crate::world::{Chance, DigestSum, Direction, Key, Site};
use crate::{Result, text};

const FOUNDERS: usize = 0;
const ERASE: usize = 1;

pub const BRUSHES: &[Brush] = &[
    Brush { name: "Founders", help: "Scatter new cells with random rules", role: Role::Paint },
    Brush { name: "Erase", help: "Remove cells", role: Role::Erase },
    Brush { name: "Clones", help: "Paint copies of the picked cell", role: Role::Copy },
];

/// The share of the sites under the brush that get a founder.
const SCATTER: f64 = 0.1;

pub fn dab(dab: &mut Dab<'_>, cells: &mut Cells) -> Result<()> {
    match (dab.stroke.brush, &dab.stroke.sample) {
        (FOUNDERS, _) => scatter_founders(dab, cells)?,
        (ERASE, _) => dab.fill(cells, None),
        (_, Some(sample)) => dab.fill(cells, Some(sample)),
        (_, None) => refuse!("pick a cell before painting its clones"),
    }
    Ok(())
}

fn scatter_founders(dab: &mut Dab<'_>, cells: &mut Cells) -> Result<()> {
    let (settings, place) = (Settings::new(dab.parameters), Key::new(dab.seed, dab.tick, BRUSH_PLACE));
    for site in dab.sites(cells) {
        // The site under the pointer always gets one, or a small brush would often do nothing.
        if site != dab.stroke.to && !Chance::new(SCATTER).happens(place.draw(site, 0)[0]) {
            continue;
        }
        let number = dab.size.area() + 1 + dab.added;
        if number >= Labels::FOUNDER_LIMIT.into() {
            refuse!("this world has used up its numbers for founders");
        }
        // Keyed by the founder's number in place of the tick, so that no two are alike.
        let [genome, hue] = [BRUSH_GENOME, BRUSH_HUE].map(|stream| Key::new(dab.seed, number, stream));
        Cell::put(cells, site, Some(&random_founder(&settings, number as u32, site, genome, hue)))?;
        dab.added += 1;
    }
    Ok(())
}

pub fn inspect(site: Site, world: &mut Simulation) -> Result<Inspection> {
    let grid = world.scenario().grid;
    let mut cell_at = |site: Site| Cell::get(&world.read_chunk(site.into())?, site);
    let Some(cell) = cell_at(site)? else { return Ok(Inspection::default()) };
    let mut current = 0;
    for direction in Direction::ALL {
        if let Some(neighbour) = grid.neighbour(site, direction) {
            current |= u8::from(cell_at(neighbour)?.is_some()) << direction as u8;
        }
    }
    let divides = cell.energy() >= cell.rules()[usize::from(current)].threshold();
    let facts = vec![
        ("Energy", text::grouped(cell.energy())),
        ("Founder", text::grouped(cell.founder())),
        ("Generation", text::grouped(cell.generation())),
        ("Next tick", if divides { "divides" } else { "stays" }.to_owned()),
    ];
    let rules = cell.rules().iter().map(|rule| (rule.threshold(), [rule.first(), rule.second()])).collect();
    Ok(Inspection { facts, rules: Some(RuleChart { rules, current }) })
}

/// A cell for the Clones brush, from a genome file. Its founder's number comes from its rules, and lies in the top
/// part of the range, which other brushes reach only after adding tens of millions of cells.
pub fn outsider(rules: &Ruleset) -> Cell {
    let [number, hue] = DigestSum::of_site(Site::new(0, 0), &bytemuck::pod_collect_to_vec(rules)).0;
    Cell::from_parts(1, Labels::of_founder(Labels::FOUNDER_LIMIT - 1 - (number >> 12), hue >> 16), rules)
}
