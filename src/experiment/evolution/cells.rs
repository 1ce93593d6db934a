//! Reading and placing the individuals of a running world.

use bytemuck::Pod;

use crate::Result;
use crate::machine::memory;
use crate::model::individuals::Labels;
use crate::model::individuals::events::Founders;
use crate::model::individuals::labels::{added_founder, check_numbers_left, hue_of_number, hue_of_release};
use crate::model::individuals::poll::{self, Polled};
use crate::model::individuals::species::kin;
use crate::sim::{Command, Numbering, Simulation};
use crate::world::{Rect, Site};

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

/// What is on each of up to [`poll::SITES`] sites.
pub fn poll_at(world: &mut Simulation, sites: &[[u32; 2]]) -> Result<Vec<Polled>> {
    let size = world.scenario().size();
    let mut asked = sites.to_vec();
    asked.resize(poll::SITES as usize, [0, size.height()]);
    let mut polled = world.probe(&poll::PROBE.asking(size.rect(), bytemuck::cast_slice(&asked)))?;
    polled.truncate(sites.len());
    Ok(polled)
}

/// The individuals among the sample.
pub fn poll(world: &mut Simulation) -> Result<Vec<Polled>> {
    let mut polled = poll_at(world, &poll::sites(world.scenario().size()))?;
    polled.retain(|cell| cell.founder != 0);
    Ok(polled)
}

/// A number for each site of `rect`, in row order, or 0 where there is no individual.
pub fn map_of<T: Pod>(world: &mut Simulation, rect: Rect, number: impl Fn(Polled) -> T) -> Result<Vec<T>> {
    world.check_can_cover(rect)?;
    memory::check_room("the array", rect.area() * size_of::<T>() as u64)?;
    let mut numbers = Vec::with_capacity(rect.area() as usize);
    for chunk in rect.chunks(poll::SITES) {
        let polled = poll_at(world, &Vec::from_iter(chunk.sites().map(|site| [site.x, site.y])))?;
        numbers.extend(polled.into_iter().map(|cell| if cell.founder == 0 { T::zeroed() } else { number(cell) }));
    }
    Ok(numbers)
}

/// Cells to be released at once.
pub struct Placing<'a> {
    /// A byte for each site, which is not 0 where a cell is to go.
    pub mask: &'a [u8],
    /// Their genome's spelling.
    pub genome: &'a str,
    /// In place of the one that the model gives a founder.
    pub first_word: Option<u32>,
    pub species: &'a str,
    pub founders: Founders,
}

impl Placing<'_> {
    pub fn carry_out(&self, world: &mut Simulation) -> Result<()> {
        let (scenario, added) = (world.scenario(), world.history().added);
        let heredity = scenario.heredity()?;
        let genome = heredity.read_spelling(self.genome)?;
        let labels = Labels::of_founder(added_founder(scenario.size(), added), hue_of_release(added));
        let mut placed = heredity.founder(&genome, labels, &scenario.parameters, None);
        self.first_word.into_iter().for_each(|word| placed[..4].copy_from_slice(&word.to_le_bytes()));
        if self.founders == Founders::Each {
            check_numbers_left(scenario.size(), added, self.mask.iter().filter(|mark| **mark != 0).count() as u64)?;
        }
        let mut founder = labels.founder;
        world.edit_where(self.mask, |record| {
            record.copy_from_slice(&placed);
            if self.founders == Founders::Each {
                heredity.layout().put_labels(record, Labels::of_founder(founder, hue_of_number(founder)));
                founder += 1;
            }
        })?;
        world.apply(Command::Number(Numbering {
            added: added + u64::from(founder - labels.founder).max(1),
            ignores_start: world.history().species.ignores_start,
            named: Some((labels.founder, kin(self.species, &genome))),
        }))
    }
}
