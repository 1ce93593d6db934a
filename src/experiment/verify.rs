//! Running a backend beside the reference.

use super::{CallbackWatcher, Watcher};
use crate::exec::{Backend, Options};
use crate::io::table::{Datum, Table};
use crate::model::{Field, Scenario};
use crate::sim::{Progress, Simulation};
use crate::world::{Digest, Site, Size};
use crate::{Error, Result};

/// The first way in which a backend left the reference.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The ticks completed.
    pub tick: u64,
    /// The first in row order, or on the plane the first of a tile. `None` where all cells agree, but a figure made
    /// from them does not.
    pub site: Option<Site>,
    /// A field or a statistic.
    pub what: String,
    /// The backend's value.
    pub found: String,
    /// The reference's.
    pub expected: String,
    pub(crate) world: Size,
}

impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { tick, site, what, found, expected, world } = self;
        let site = site.map(|site| format!(", site {}", world.name_site(site))).unwrap_or_default();
        write!(f, "the first difference is at tick {tick}{site}: {what} is {found}, and the reference has {expected}")
    }
}

/// How a backend did beside the reference.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verification {
    /// `None` if the two agree at every tick.
    pub difference: Option<Difference>,
    /// The `tick`, `digest` and `reference_digest`, up to the first difference.
    pub table: Table,
}

/// Runs a scenario for `ticks` as `options` say and on the reference, and compares the two at every tick.
///
/// # Errors
/// [`Error::Cancelled`] if `carry_on` says no, and as [`Simulation::new`]. A difference is no error.
pub fn verify(
    scenario: &Scenario,
    options: &Options,
    ticks: u64,
    carry_on: impl FnMut(Progress) -> bool,
) -> Result<Verification> {
    let mut tested = Simulation::new(scenario, options)?;
    let mut reference = Simulation::new(tested.scenario(), &Backend::Reference.into())?;
    let end = tested.tick_after(ticks)?;
    let mut rows = Vec::new();
    let difference = run(&mut tested, &mut reference, end, &mut CallbackWatcher::new(carry_on), |tick, digests| {
        rows.push(
            [Datum::Count(tick)].into_iter().chain(digests.map(|digest| Datum::text(digest.to_string()))).collect(),
        );
    })?;
    if difference.is_none() && tested.tick() < end {
        return Err(Error::Cancelled);
    }
    Ok(Verification { difference, table: Table::new(["tick", "digest", "reference_digest"], rows) })
}

/// Compares the two now and after every tick up to `end`, and shows `visit` each tick's digests.
pub fn run(
    tested: &mut Simulation,
    reference: &mut Simulation,
    end: u64,
    watcher: &mut dyn Watcher,
    mut visit: impl FnMut(u64, [Digest; 2]),
) -> Result<Option<Difference>> {
    watcher.begin("Verifying", tested, end);
    loop {
        let digests = [tested.digest()?, reference.digest()?];
        visit(tested.tick(), digests);
        let difference = compare(tested, reference, digests)?;
        if difference.is_some() || tested.tick() >= end || !watcher.carry_on(tested) {
            return Ok(difference);
        }
        tested.advance(1)?;
        reference.advance(1)?;
    }
}

/// Compares digests and statistics, and looks at cells only to find where digests differ.
pub fn compare(
    tested: &mut Simulation,
    reference: &mut Simulation,
    digests: [Digest; 2],
) -> Result<Option<Difference>> {
    let (tick, model, size) = (tested.tick(), tested.scenario().model, tested.scenario().size());
    let differs = |site, what: &str, found: &dyn ToString, expected: &dyn ToString| {
        let (what, found, expected) = (what.to_owned(), found.to_string(), expected.to_string());
        Some(Difference { tick, site, what, found, expected, world: size })
    };
    if digests[0] == digests[1] {
        let mut columns = tested.statistics()?.0.into_iter().zip(reference.statistics()?.0);
        let first = columns.find(|(found, expected)| found != expected);
        return Ok(first.and_then(|((name, found), (_, expected))| differs(None, name, &found, &expected)));
    }
    let mut chunks = [tested.chunks(size.rect()), reference.chunks(size.rect())].concat();
    chunks.sort_by_key(|chunk| (chunk.y, chunk.x));
    chunks.dedup();
    for chunk in chunks {
        let (found, expected) = (tested.read_chunk(chunk)?, reference.read_chunk(chunk)?);
        for (site, (found, expected)) in chunk.sites().zip(found.records().zip(expected.records())) {
            if found != expected
                && let Some((what, found, expected)) =
                    model.about().fields.iter().find_map(|field| first_in(field, found, expected))
            {
                return Ok(differs(Some(site), &what, &found, &expected));
            }
        }
    }
    Ok(differs(None, "the digest", &digests[0], &digests[1]))
}

fn first_in(field: &Field, found: &[u8], expected: &[u8]) -> Option<(String, String, String)> {
    let (index, (found, expected)) =
        field.values(found).zip(field.values(expected)).enumerate().find(|(_, (a, b))| a != b)?;
    let name = if field.is_list { format!("{}[{index}]", field.name) } else { field.name.to_owned() };
    Some((name, field.kind.spell(found), field.kind.spell(expected)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::competition::{Cell, Rule};
    use crate::{Backend, Direction, Scenario, Size};

    fn pair(density: f64) -> [Simulation; 2] {
        let scenario = Scenario::new("competition").unwrap().with_size(Size::fixed(20, 12)).with_seed(4);
        let scenario = scenario.with("density", density).unwrap();
        [Backend::Gpu, Backend::Reference].map(|backend| Simulation::new(&scenario, &backend.into()).unwrap())
    }

    #[test]
    fn one_planted_rule_is_named_with_its_tick_and_site() {
        let (mut worlds, site) = (pair(0.3), Site::new(13, 7));
        let [tested, reference] = &mut worlds;
        assert_eq!(run(tested, reference, 9, &mut (), |_, _| {}).unwrap(), None);
        for (world, threshold) in worlds.iter_mut().zip([6, 5]) {
            let mut rules = [Rule::new(5, Direction::North, Direction::North).unwrap(); 256];
            rules[200] = Rule::new(threshold, Direction::North, Direction::North).unwrap();
            world.edit(site.into(), |cells| Cell::put(cells, site, Some(&Cell::new(1, &rules, 1)?))).unwrap();
        }
        let [tested, reference] = &mut worlds;
        assert_eq!(
            run(tested, reference, 20, &mut (), |_, _| {}).unwrap().unwrap().to_string(),
            "the first difference is at tick 9, site (13, 7): rules[200] is 384, and the reference has 320"
        );
    }

    #[test]
    fn a_backend_with_a_wrong_rule_is_caught_in_the_first_tick_that_it_matters() {
        let [mut tested, mut reference] = pair(1.0);
        tested.set("victory", "conquest").unwrap();
        let difference = run(&mut tested, &mut reference, 50, &mut (), |_, _| {}).unwrap().unwrap();
        // Founders have energy 1 and thresholds from 2, so nothing divides before the second tick.
        assert_eq!((difference.tick, difference.what.as_str()), (2, "energy"));
    }
}
