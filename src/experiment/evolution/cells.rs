//! Reading and placing the individuals of a running world.

use crate::Result;
use crate::model::individuals::Labels;
use crate::model::individuals::labels::{added_founder, hue_of_release};
use crate::model::individuals::poll::{self, Polled};
use crate::model::individuals::species::kin;
use crate::sim::{Command, Numbering, Simulation};
use crate::world::Site;

/// Shows `visit` each individual's labels and record, in row order.
pub fn for_each_individual(world: &mut Simulation, mut visit: impl FnMut(Site, Labels, &[u8])) -> Result<()> {
    let layout = world.scenario().heredity()?.layout();
    world.read(world.scenario().size().rect(), |cells| {
        for (site, record) in cells.rect().sites().zip(cells.records()) {
            layout.labels(record).into_iter().for_each(|labels| visit(site, labels, record));
        }
        Ok(())
    })
}

/// The individuals among the sample.
pub fn poll(world: &mut Simulation) -> Result<Vec<Polled>> {
    let size = world.scenario().size();
    let mut polled: Vec<Polled> =
        world.probe(&poll::PROBE.asking(size.rect(), bytemuck::cast_slice(&poll::sites(size))))?;
    polled.retain(|cell| cell.founder != 0);
    Ok(polled)
}

/// Releases cells of one new founder at once, on the sites that `mask` marks. They may be given another first word.
pub fn place(world: &mut Simulation, mask: &[u8], spelt: &str, first_word: Option<u32>, name: &str) -> Result<()> {
    let (scenario, added) = (world.scenario(), world.history().added);
    let heredity = scenario.heredity()?;
    let genome = heredity.read_spelling(spelt)?;
    let labels = Labels::of_founder(added_founder(scenario.size(), added), hue_of_release(added));
    let mut placed = heredity.founder(&genome, labels, &scenario.parameters, None);
    first_word.into_iter().for_each(|word| placed[..4].copy_from_slice(&word.to_le_bytes()));
    world.edit_where(mask, |record| record.copy_from_slice(&placed))?;
    world.apply(Command::Number(Numbering {
        added: added + 1,
        ignores_start: world.history().species.ignores_start,
        named: Some((labels.founder, kin(name, &genome))),
    }))
}
