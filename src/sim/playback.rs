//! Taking a world along a timeline. Pictures, links, undo, rewind and family trees all use this one loop.

use std::sync::Arc;

use super::simulation::Simulation;
use super::timeline::Entry;
use crate::Result;

/// Decides how a world goes along a timeline. The defaults run it straight through.
pub trait Player {
    /// Runs the ticks up to `end`, or stops short of it to end the playback.
    fn advance(&mut self, world: &mut Simulation, end: u64) -> Result<()> {
        world.advance(end - world.tick())
    }

    /// Calls `apply`, which carries out `entries`. They are all of one tick.
    fn apply(
        &mut self,
        world: &mut Simulation,
        _entries: &[Arc<Entry>],
        apply: &mut dyn FnMut(&mut Simulation) -> Result<()>,
    ) -> Result<()> {
        apply(world)
    }
}

impl Player for () {}

/// A function that is asked, about ten times a second, whether to carry on.
impl<F: FnMut(&Simulation) -> bool> Player for F {
    fn advance(&mut self, world: &mut Simulation, end: u64) -> Result<()> {
        world.advance_while(end, self)
    }
}

impl Simulation {
    /// Runs up to tick `end`, and on the way carries out those of `entries` that come after the first `applied`. That
    /// count stays right even after an error. Returns false if the player stopped early.
    pub(crate) fn play(
        &mut self,
        entries: &[Arc<Entry>],
        applied: &mut usize,
        end: u64,
        player: &mut dyn Player,
    ) -> Result<bool> {
        let of_each_tick = entries[*applied..].chunk_by(|entry, next| entry.tick == next.tick);
        for due in of_each_tick.take_while(|due| due[0].tick <= end) {
            player.advance(self, due[0].tick)?;
            if self.tick() < due[0].tick {
                return Ok(false);
            }
            let mut apply =
                |world: &mut Self| due.iter().try_for_each(|entry| world.apply_entry(entry).map(|()| *applied += 1));
            player.apply(self, due, &mut apply)?;
        }
        player.advance(self, end)?;
        Ok(self.tick() == end)
    }
}
