//! The plane's fast engine. It works only on tiles near a change.
//!
//! Each tile has two generations: the present one, and the one before, which a tick overwrites. If a tile and the cells
//! around it are as they were two ticks ago, that older generation is already the next. So still lifes and blinkers
//! take no work. A tick notes where each tile has come to differ from two ticks ago, and wakes the tiles that this
//! reaches.

use rustc_hash::FxHashMap;

use super::kernel::{Kernel, Present, Share};
use super::tile::{Position, Reach, Side, Tile};
use super::tile_set::{Slot, TileSet};
use super::{Figures, Store, at_the_end};
use crate::machine::{memory, threads};
use crate::models::life::rule::Rule;
use crate::world::Rect;
use crate::{Error, Result, text};

/// Two generations, the neighbours' slots, and a tile's share of the lists and of the index.
pub const TILE_BYTES: u64 = 352;
/// Fewer tiles than this are done sooner than they can be handed to another thread.
const LEAST_SHARE: usize = 2048;
/// Empty tiles are looked for once so many tiles have been added, and a quarter as many as there are slots.
const FEWEST_BETWEEN_FREEINGS: usize = 64;

/// The living cells in each of the two generations, and those alive in both.
#[derive(Clone, Copy, Default)]
struct Populations<T> {
    each: [T; 2],
    both: T,
}

pub struct Sparse {
    kernel: Kernel,
    generations: [Vec<Tile>; 2],
    /// Which of those is the present.
    now: usize,
    around: Vec<[Slot; Side::COUNT]>,
    positions: Vec<Position>,
    slots: FxHashMap<Position, Slot>,
    free: Vec<Slot>,
    added_since_freeing: usize,

    /// The tiles that the next tick has to work out.
    awake: TileSet,
    /// Tiles that have been woken and are not kept yet, each by its neighbour.
    missing: Vec<(Slot, Side)>,
    /// An edited generation does not follow from the one before it, so these tiles are woken for a second tick.
    edited: Vec<Slot>,
    /// The lists of one tick, kept for their memory.
    due: Vec<Slot>,
    changes: Vec<Reach>,

    /// Each tile as it was last counted, and the sum of those. The `uncounted` may have changed since.
    counted: Vec<Populations<u16>>,
    total: Populations<u64>,
    uncounted: TileSet,
    claim: memory::Claim,
}

impl Sparse {
    pub fn new(kernel: Kernel) -> Self {
        Self {
            kernel,
            generations: [vec![Tile::EMPTY], vec![Tile::EMPTY]],
            now: 0,
            around: vec![[Slot::ABSENT; Side::COUNT]],
            positions: vec![Position::default()],
            slots: FxHashMap::default(),
            free: Vec::new(),
            added_since_freeing: 0,
            awake: TileSet::default(),
            missing: Vec::new(),
            edited: Vec::new(),
            due: Vec::new(),
            changes: Vec::new(),
            counted: vec![Populations::default()],
            total: Populations::default(),
            uncounted: TileSet::default(),
            claim: memory::Claim::new(0),
        }
    }

    fn present(&self, slot: Slot) -> &Tile {
        &self.generations[self.now][slot.index()]
    }

    /// The slots that hold a tile. A free one is not its own middle neighbour.
    fn kept(&self) -> impl Iterator<Item = Slot> {
        self.around.iter().map(|around| around[Side::COUNT / 2]).filter(|slot| *slot != Slot::ABSENT)
    }

    /// Takes memory for half as many tiles again, before any is needed, so that running out of it spoils nothing.
    fn grow(&mut self) -> Result<()> {
        let held = self.positions.len();
        let more = (held / 2).max(64);
        let bytes = (held + more) as u64 * TILE_BYTES;
        // The arrays move one at a time, and the largest takes less than half.
        memory::check_room("the growing pattern", more as u64 * TILE_BYTES + bytes / 2)?;
        let [even, odd] = &mut self.generations;
        let reserved = [
            even.try_reserve_exact(more),
            odd.try_reserve_exact(more),
            self.around.try_reserve_exact(more),
            self.counted.try_reserve_exact(more),
            self.slots.try_reserve(more),
        ];
        // The positions grow last, since their capacity stands for that of all.
        if reserved.iter().any(Result::is_err)
            || u32::try_from(held + more).is_err()
            || self.positions.try_reserve_exact(more).is_err()
        {
            return Err(Error::too_large(format!("the growing pattern cannot have {} of memory", text::bytes(bytes))));
        }
        self.awake.make_room(self.positions.capacity());
        self.uncounted.make_room(self.positions.capacity());
        self.claim = memory::Claim::new(bytes);
        Ok(())
    }

    fn unused_slot(&mut self) -> Result<Slot> {
        if let Some(slot) = self.free.pop() {
            return Ok(slot);
        }
        if self.positions.len() == self.positions.capacity() {
            self.grow()?;
        }
        self.generations.iter_mut().for_each(|tiles| tiles.push(Tile::EMPTY));
        self.around.push([Slot::ABSENT; Side::COUNT]);
        self.counted.push(Populations::default());
        self.positions.push(Position::default());
        Ok(Slot(self.positions.len() as u32 - 1))
    }

    /// The slot of the tile at `position`, which is added empty if it is not kept yet.
    fn slot_for(&mut self, position: Position) -> Result<Slot> {
        if let Some(slot) = self.slots.get(&position) {
            return Ok(*slot);
        }
        let slot = self.unused_slot()?;
        self.positions[slot.index()] = position;
        self.slots.insert(position, slot);
        self.added_since_freeing += 1;
        for side in Side::all() {
            if let Some(neighbour) = position.beside(side).and_then(|beside| self.slots.get(&beside)) {
                self.around[slot.index()][side.0] = *neighbour;
                self.around[neighbour.index()][side.opposite().0] = slot;
            }
        }
        Ok(slot)
    }

    fn add_missing_tiles(&mut self) -> Result<()> {
        while let Some(&(slot, side)) = self.missing.last() {
            match self.positions[slot.index()].beside(side) {
                Some(position) => self.slot_for(position).map(|added| self.awake.insert(added))?,
                None if self.present(slot).reach().contains(side) => return Err(at_the_end()),
                None => {}
            }
            self.missing.pop();
        }
        Ok(())
    }

    /// Lets go of the tiles that are empty and asleep, such as a spaceship leaves behind.
    fn free_idle_tiles(&mut self) {
        let is_idle = |slot: &Slot| {
            !self.awake.contains(*slot) && self.generations.iter().all(|tiles| tiles[slot.index()].is_empty())
        };
        for slot in Vec::from_iter(self.kept().filter(is_idle)) {
            let around = std::mem::take(&mut self.around[slot.index()]);
            for (side, neighbour) in Side::all().zip(around) {
                self.around[neighbour.index()][side.opposite().0] = Slot::ABSENT;
            }
            self.slots.remove(&self.positions[slot.index()]);
            self.free.push(slot);
        }
        self.added_since_freeing = 0;
    }

    #[inline(always)]
    fn wake(&mut self, slot: Slot, reach: Reach) {
        let around = &self.around[slot.index()];
        for side in reach.sides() {
            match around[side.0] {
                Slot::ABSENT => self.missing.push((slot, side)),
                neighbour => self.awake.insert(neighbour),
            }
        }
    }

    /// Wakes a tile, and those that its present cells reach.
    fn wake_around(&mut self, slot: Slot) {
        self.wake(slot, self.present(slot).reach().with(Reach::ITSELF));
    }
}

/// Halves a long list among threads. Since its slots rise, the halves write to separate parts of the array.
fn run_in_parallel(kernel: &Kernel, present: Present<'_>, share: Share<'_>, least: usize) {
    let half = share.due.len() / 2;
    if half < least {
        return kernel.run(present, share);
    }
    let (due, later_due) = share.due.split_at(half);
    let (changes, later_changes) = share.changes.split_at_mut(half);
    let (first, later_first) = (share.first, later_due[0].index());
    let (tiles, later_tiles) = share.tiles.split_at_mut(later_first - first);
    let later = Share { due: later_due, changes: later_changes, tiles: later_tiles, first: later_first };
    rayon::join(
        || run_in_parallel(kernel, present, Share { due, changes, tiles, first }, least),
        || run_in_parallel(kernel, present, later, least),
    );
}

impl Store for Sparse {
    fn set_rule(&mut self, rule: Rule) {
        self.kernel = Kernel::new(&rule, self.kernel.vectors);
        self.edited = self.kept().collect();
        self.edited.clone().into_iter().for_each(|slot| self.wake_around(slot));
    }

    fn step(&mut self) -> Result<()> {
        self.add_missing_tiles()?;
        if self.added_since_freeing >= FEWEST_BETWEEN_FREEINGS.max(self.positions.len() / 4) {
            self.free_idle_tiles();
        }
        self.uncounted.insert_all(&self.awake);
        self.due.clear();
        self.awake.drain(|slot| self.due.push(slot));
        self.changes.resize(self.due.len(), Reach::default());

        let [even, odd] = &mut self.generations;
        let (now, before) = if self.now == 0 { (even, odd) } else { (odd, even) };
        let share = Share { due: &self.due, changes: &mut self.changes, tiles: before, first: 0 };
        let present = Present { tiles: now, around: &self.around };
        run_in_parallel(&self.kernel, present, share, LEAST_SHARE.max(threads::least_share()));
        self.now = 1 - self.now;

        for at in 0..self.due.len() {
            self.wake(self.due[at], self.changes[at]);
        }
        while let Some(slot) = self.edited.pop() {
            self.wake_around(slot);
        }
        Ok(())
    }

    fn figures(&mut self) -> Figures {
        let Self { generations: [even, odd], counted, total, uncounted, .. } = self;
        self.kernel.vectors.run(
            #[inline(always)]
            || {
                uncounted.drain(
                    #[inline(always)]
                    |slot| {
                        let (even, odd, counted) =
                            (&even[slot.index()], &odd[slot.index()], &mut counted[slot.index()]);
                        recount(even, &mut counted.each[0], &mut total.each[0]);
                        recount(odd, &mut counted.each[1], &mut total.each[1]);
                        recount(&even.combined(odd, |even, odd| even & odd), &mut counted.both, &mut total.both);
                    },
                );
            },
        );
        let Populations { each, both } = self.total;
        Figures { population: each[self.now], births: each[self.now] - both, deaths: each[1 - self.now] - both }
    }

    fn for_each_tile(&self, within: Rect, mut visit: impl FnMut(Position, &Tile)) {
        for (position, tile) in self.positions.iter().zip(&self.generations[self.now]) {
            if position.sites().intersection(within).is_some() && !tile.is_empty() {
                visit(*position, tile);
            }
        }
    }

    fn tile(&self, position: Position) -> Tile {
        *self.present(self.slots.get(&position).copied().unwrap_or(Slot::ABSENT))
    }

    fn put(&mut self, position: Position, tile: Tile) -> Result<()> {
        let slot = self.slot_for(position)?;
        let before = std::mem::replace(&mut self.generations[self.now][slot.index()], tile);
        self.wake(slot, tile.combined(&before, |now, before| now ^ before).reach());
        self.edited.push(slot);
        self.uncounted.insert(slot);
        Ok(())
    }

    fn clear(&mut self) {
        *self = Self::new(self.kernel.clone());
    }

    fn bytes(&self) -> u64 {
        self.positions.len() as u64 * TILE_BYTES
    }
}

#[inline(always)]
fn recount(tile: &Tile, counted: &mut u16, total: &mut u64) {
    let before = std::mem::replace(counted, tile.population() as u16);
    *total = *total + u64::from(*counted) - u64::from(before);
}
