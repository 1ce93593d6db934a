//! Reading and placing the cells of a running world.

use crate::Result;
use crate::models::competition::cell::{Cell, Labels, Ruleset};
use crate::models::competition::event_actions::{founder, hue};
use crate::models::competition::poll::{self, Polled};
use crate::models::competition::settings::ENERGY;
use crate::models::competition::{check_model, species};
use crate::sim::Numbering;
use crate::sim::{Command, Simulation};
use crate::world::Site;

pub fn for_each_cell(world: &mut Simulation, mut visit: impl FnMut(Site, &Cell)) -> Result<()> {
    world.read(world.scenario().size().rect(), |cells| {
        let all = cells.rect().sites().zip(cells.records().map(bytemuck::pod_read_unaligned::<Cell>));
        all.filter(|(_, cell)| cell.energy() != 0).for_each(|(site, cell)| visit(site, &cell));
        Ok(())
    })
}

/// The living cells among the sample.
pub fn poll(world: &mut Simulation) -> Result<Vec<Polled>> {
    let size = world.scenario().size();
    let mut polled: Vec<Polled> =
        world.probe(&poll::PROBE.asking(size.rect(), bytemuck::cast_slice(&poll::sites(size))))?;
    polled.retain(|cell| cell.founder != 0);
    Ok(polled)
}

/// Releases cells of one new founder at once, on the sites that `mask` marks.
pub fn place(world: &mut Simulation, mask: &[u8], rules: &Ruleset, energy: Option<u16>, name: &str) -> Result<()> {
    check_model(world.scenario())?;
    let (scenario, added) = (world.scenario(), world.history().added);
    let labels = Labels::of_founder(founder(scenario.size(), added), hue(added));
    let cell = Cell::from_parts(energy.unwrap_or_else(|| scenario.parameters.get(&ENERGY) as u16), labels, rules);
    world.edit_where(mask, |record| record.copy_from_slice(bytemuck::bytes_of(&cell)))?;
    let named = Some((labels.founder, species::kin(name, rules)));
    world.apply(Command::Number(Numbering {
        added: added + 1,
        ignores_start: world.history().species.ignores_start,
        named,
    }))
}
