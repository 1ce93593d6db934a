//! The host's answers to the game's probes.

use rayon::prelude::*;

use super::{HostEngine, HostWorld};
use crate::machine::threads::yielding;
use crate::model::Call;
use crate::model::individuals::host::{self, Population, Struck};
use crate::model::individuals::{Labels, RecordLayout};
use crate::models::competition::atlas::{self, Atlas};
use crate::models::competition::cell::{Cell, CellRef, LAYOUT};
use crate::models::competition::counts::event;
use crate::models::competition::event_actions::{LAYING, RECOUNTING};
use crate::models::competition::terrain::Ground;
use crate::world::{Partition, Rect, Site, Size};

type Counts = [u64; event::COUNT];

impl<W: HostWorld> Population for HostEngine<W> {
    fn extent(&self) -> (Size, Partition) {
        (self.world.grid().size, self.partition)
    }

    fn layout(&self) -> RecordLayout {
        LAYOUT
    }

    fn labels(&self, site: Site) -> Option<&Labels> {
        Some(self.world.look(site)?.labels)
    }

    fn labels_mut(&mut self, site: Site) -> Option<&mut Labels> {
        self.world.labels_mut(site)
    }

    fn read_cell(&self, site: Site, cell: &mut [u8]) {
        cell.copy_from_slice(&self.world.look(site).map_or(0, |cell| u32::from(cell.energy)).to_le_bytes());
    }

    fn genes(&self, site: Site) -> &[u16] {
        self.world.look(site).map_or(&[], |cell| bytemuck::cast_slice(cell.rules))
    }

    fn put(&mut self, site: Site, record: &[u8]) {
        let cell: Cell = bytemuck::pod_read_unaligned(record);
        self.founder_limit = self.founder_limit.max(cell.founder() + 1);
        self.world.put(site, Some(&cell).filter(|cell| cell.energy() != 0 && self.is_in_zone(site, 0)));
    }

    /// The rule that it is using, below its neighbourhood.
    fn habit(&self, site: Site) -> u32 {
        let rule = self.world.look(site).map_or(0, |cell| self.current_rule(site, &cell).bits());
        u32::from(self.world.neighbourhood(site)) << 16 | u32::from(rule)
    }

    fn is_in_zone(&self, site: Site, zone: u32) -> bool {
        let ground = self.grounds.at(site);
        if zone == 0 { ground != Ground::ROCK } else { u32::from(ground.0) == zone }
    }
}

impl<W: HostWorld> HostEngine<W> {
    pub(crate) fn answer(&mut self, call: &Call, answer: &mut [u8]) {
        let Call { probe, rect, question, .. } = call;
        let counts = match *probe {
            atlas::PROBE => return answer.copy_from_slice(bytemuck::cast_slice(&self.atlas().0)),
            RECOUNTING => self.recount(bytemuck::pod_read_unaligned(question)),
            LAYING => self.lay(*rect, bytemuck::cast_slice(question)),
            _ => {
                let Struck { deaths, released } = host::answer(self, call, answer).unwrap_or_default();
                let mut counts = Counts::default();
                (counts[event::DEATHS], counts[event::RELEASED]) = (deaths, released);
                counts
            }
        };
        if probe.answer == RECOUNTING.answer {
            answer.copy_from_slice(bytemuck::cast_slice(&counts));
        }
    }

    fn atlas(&self) -> Atlas {
        let size = self.world.grid().size;
        let add_row = |mut atlas: Atlas, y| {
            for site in (0..size.width()).map(|x| Site::new(x, y)) {
                if let Some(cell) = self.world.look(site) {
                    let neighbourhood = usize::from(self.world.neighbourhood(site));
                    let (entry, rule) = (&mut atlas.0[neighbourhood], cell.rules[neighbourhood]);
                    entry.cells += 1;
                    entry.thresholds += u64::from(rule.threshold());
                    [rule.first(), rule.second()]
                        .into_iter()
                        .for_each(|direction| entry.children[direction as usize] += 1);
                }
            }
            atlas
        };
        self.partition
            .row_range()
            .into_par_iter()
            .inspect(yielding)
            .fold(Atlas::blank, add_row)
            .reduce(Atlas::blank, Atlas::plus)
    }

    fn recount(&self, [first, last]: [u32; 2]) -> Counts {
        let is_new = |cell: CellRef<'_>| cell.labels.generation == 0 && (first..=last).contains(&cell.labels.founder);
        let mut counts = Counts::default();
        counts[event::RELEASED] = self.fold_cells(|count: u64, _, cell| count + u64::from(is_new(cell)), |a, b| a + b);
        counts
    }

    fn lay(&mut self, chunk: Rect, grounds: &[Ground]) -> Counts {
        let (mut counts, rows) = (Counts::default(), self.partition.row_range());
        for (site, ground) in chunk.sites().zip(grounds).filter(|(site, _)| rows.contains(&site.y)) {
            self.grounds.lay(site, *ground);
            if *ground == Ground::ROCK && self.world.look(site).is_some() {
                counts[event::DEATHS] += 1;
                self.world.put(site, None);
            }
        }
        counts
    }
}
