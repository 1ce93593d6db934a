//! What the plane's two engines share. Each shows its world as words of 32 cells, as the bounded ones do.

use std::ops::Range;

use super::tile::{Position, SIDE, Tile, tiles_under};
use super::{Store, paint};
use crate::Result;
use crate::model::{Census, Counting, Executor, Halt, Parameters, Plane, Totals, Usage, add_to};
use crate::models::life::settings;
use crate::world::{DigestSum, Painted, Rect, Shading, Site, Size, Timings, View};

pub(super) struct PlaneExecutor<S> {
    store: S,
    /// The births and deaths of the last tick that was counted, which between calls is the last of all.
    last_events: Option<[u64; 2]>,
    halt: Option<Halt>,
}

impl<S: Store> PlaneExecutor<S> {
    pub fn new(store: S) -> Self {
        Self { store, last_events: None, halt: None }
    }

    fn count_last_tick(&mut self) -> [u64; 2] {
        let figures = self.store.figures();
        *self.last_events.insert([figures.births, figures.deaths])
    }
}

/// Each tile under a rectangle of words, with the rows that the two share. A row is given by its index in the tile and
/// its index among the words.
fn rows_by_tile(words: Rect) -> impl Iterator<Item = (Position, impl Iterator<Item = (usize, usize)>)> {
    tiles_under(words).sites().map(move |Site { x, y }| {
        let position = Position { y, x };
        let rows = words.y.max(SIDE * position.y)..words.rows().end.min(SIDE * (position.y + 1));
        let index = move |y: u32| (y - words.y) as usize * words.width as usize + (position.x - words.x) as usize;
        (position, rows.map(move |y| ((y % SIDE) as usize, index(y))))
    })
}

impl<S: Store> Executor for PlaneExecutor<S> {
    fn advance(&mut self, ticks: Range<u64>, counting: Counting, mut timings: Option<&mut Timings>) -> Result<Totals> {
        let mut counted = vec![0; 2];
        for tick in ticks.clone() {
            if let Err(shortage) = Timings::measure(&mut timings, "step", || self.store.step()) {
                let last_events = if tick > ticks.start { Some(self.count_last_tick()) } else { self.last_events };
                self.halt = last_events.map(|events| Halt { tick, counted, of_last_tick: events.into() });
                return Err(shortage);
            }
            if counting == Counting::AllTicks || tick + 1 == ticks.end {
                add_to(&mut counted, &self.count_last_tick());
            }
        }
        Ok(counted)
    }

    fn set_parameters(&mut self, parameters: &Parameters) -> Result<()> {
        self.store.set_rule(settings::rule(parameters)?);
        Ok(())
    }

    fn census(&mut self) -> Result<Census> {
        Ok(vec![self.store.figures().population].into())
    }

    fn digest(&mut self) -> Result<DigestSum> {
        let mut sum = DigestSum::default();
        self.store.for_each_tile(Size::PLANE.rect(), |position, tile| {
            for (word, y) in tile.0.into_iter().zip(position.sites().rows()).filter(|(word, _)| *word != 0) {
                sum = sum.plus(DigestSum::of_site(Site::new(position.x, y), &[word]));
            }
        });
        Ok(sum)
    }

    fn read(&mut self, rect: Rect, words: &mut [u8]) -> Result<()> {
        let words: &mut [u32] = bytemuck::cast_slice_mut(words);
        for (position, rows) in rows_by_tile(rect) {
            let tile = self.store.tile(position);
            rows.for_each(|(row, index)| words[index] = tile.0[row]);
        }
        Ok(())
    }

    fn write(&mut self, rect: Rect, words: &[u8]) -> Result<()> {
        let words: &[u32] = bytemuck::cast_slice(words);
        for (position, rows) in rows_by_tile(rect) {
            let before = self.store.tile(position);
            let mut tile = before;
            rows.for_each(|(row, index)| tile.0[row] = words[index]);
            if tile != before {
                self.store.put(position, tile)?;
            }
        }
        Ok(())
    }

    fn clear(&mut self) -> Result<()> {
        self.store.clear();
        Ok(())
    }

    fn paint(&mut self, view: View, shading: &Shading) -> Result<Painted> {
        Ok(Painted { texels: paint::texels(&self.store, view, shading), unfinished: Vec::new() })
    }

    fn usage(&self) -> Usage {
        Usage { bytes: self.store.bytes(), bands: 1, gpu_work: None }
    }

    fn plane(&mut self) -> Option<&mut dyn Plane> {
        Some(self)
    }
}

impl<S: Store> Plane for PlaneExecutor<S> {
    fn tiles(&self, within: Rect) -> Vec<Rect> {
        let mut positions = Vec::new();
        self.store.for_each_tile(within, |position, _| positions.push(position));
        positions.sort_unstable();
        positions.into_iter().filter_map(|position| position.sites().intersection(within)).collect()
    }

    fn extent(&self) -> Option<Rect> {
        let mut extent: Option<Rect> = None;
        self.store.for_each_tile(Size::PLANE.rect(), |position, tile| {
            if extent.is_none_or(|so_far| so_far.union(position.sites()) != so_far) {
                let own = extent_of(position, tile);
                extent = Some(extent.map_or(own, |so_far| so_far.union(own)));
            }
        });
        extent
    }

    fn take_halt(&mut self) -> Option<Halt> {
        self.halt.take()
    }
}

/// The tile must have a cell.
fn extent_of(position: Position, tile: &Tile) -> Rect {
    let rows = tile.0.iter().rev().fold(0, |rows, row| rows << 1 | u32::from(*row != 0));
    let span = |lines: u32| (lines.trailing_zeros(), SIDE - lines.leading_zeros() - lines.trailing_zeros());
    let ((x, width), (y, height)) = (span(tile.columns()), span(rows));
    Rect::new(SIDE * position.x + x, SIDE * position.y + y, width, height)
}
