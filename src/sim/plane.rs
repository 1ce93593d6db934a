//! What is different about a world on the endless plane: nothing can go through all its sites, and it can run out of
//! room.

use super::simulation::Simulation;
use crate::error::refuse;
use crate::model::{Cells, Halt};
use crate::world::{Rect, Size};
use crate::{Result, text};

/// The most sites of the plane that an array or an edit may cover, empty ones included.
const MOST_SITES: u64 = 1 << 32;

impl Simulation {
    /// The sites that [`Self::export`] covers. Those are all of a bounded world. On the endless plane they are the
    /// smallest rectangle around its cells, which has no sides while there are none.
    pub fn extent(&mut self) -> Rect {
        let middle = Size::PLANE.middle();
        self.extent_if_any().unwrap_or(Rect::new(middle.x, middle.y, 0, 0))
    }

    /// As [`Self::extent`], but `None` for a plane with no cells.
    pub(crate) fn extent_if_any(&mut self) -> Option<Rect> {
        let size = self.scenario.size();
        self.executor.plane().map_or(Some(size.rect()), |plane| plane.extent())
    }

    /// The sites that a picture of the whole world shows.
    pub(crate) fn pictured_sites(&mut self) -> Rect {
        if self.scenario.is_endless() { self.extent().with_margin() } else { self.extent() }
    }

    /// The pieces in which the cells of `rect` are read.
    pub(crate) fn chunks(&mut self, rect: Rect) -> Vec<Rect> {
        let model = self.scenario.model;
        self.executor.plane().map_or_else(|| Cells::chunks(model, rect).collect(), |plane| plane.tiles(rect))
    }

    /// Refuses a rectangle that reaches outside the world, or that has too many sites to go through one by one.
    pub(crate) fn check_can_cover(&self, rect: Rect) -> Result<()> {
        self.scenario.size().check_holds(rect)?;
        if self.scenario.is_endless() && rect.area() > MOST_SITES {
            refuse!(
                "an array or an edit on the plane may cover up to {} sites, and not {}. A snapshot or a pattern file \
                 holds any extent",
                text::grouped(MOST_SITES),
                Size::PLANE.name_rect(rect)
            );
        }
        Ok(())
    }

    /// After ticks have failed, takes in those that ran first.
    pub(super) fn note_halt(&mut self) {
        if let Some(Halt { tick, counted, of_last_tick }) = self.executor.plane().and_then(|plane| plane.take_halt()) {
            if let Some(counts) = self.counts.as_mut().filter(|_| tick > self.history.tick) {
                counts.add(&counted);
            }
            (self.history.tick, self.history.events) = (tick, of_last_tick);
        }
    }
}
