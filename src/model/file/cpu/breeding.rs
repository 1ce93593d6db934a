//! Giving a band's sites the individuals that their fates call for.
//!
//! In place, the first to take a sender whose site has not kept it takes over its slot, and only others get a copy.
//! Otherwise all get a copy, and the old slots are freed once it is known that no site has faulted.

use fearless_simd::Simd;

use super::genetics::GeneWriter;
use super::inboxes::Inboxes;
use super::individuals::Individuals;
use super::lanes::{LaneList, Lanes, of_run};
use super::planes::{LANES, Run};
use super::post::{PARCEL, Post};
use crate::machine::{Vectors, prefetch};
use crate::model::file::engine::Circumstances;
use crate::model::file::fate::{Fate, MATING, is_from_mate};
use crate::model::individuals::brood::{BATCH, Brood};
use crate::model::individuals::pool::Pool;
use crate::model::individuals::skips::SkipTable;
use crate::model::individuals::{HUE, Labels, MUTATE};
use crate::world::Site;

/// A site that gets another individual.
#[derive(Clone, Copy)]
struct Newcomer {
    site: Site,
    position: u32,
    /// The word of its fate.
    fate: u32,
    /// Its sender's slot, and then its own.
    slot: u32,
}

/// How a band's individuals change in a tick.
#[derive(Default)]
pub struct Changes {
    /// The positions of individuals that are gone from their sites. Breeding in place uses them up.
    gone: Vec<u32>,
    /// Those who come from a sender, and founders.
    arrivals: Vec<Newcomer>,
    founders: Vec<Newcomer>,
}

/// Working space, which each thread keeps.
#[derive(Default)]
pub struct Nursery {
    /// By slot, whether it is waiting for an heir. All are false between bands.
    is_vacated: Vec<bool>,
    copies: Vec<u32>,
    brood: Brood,
}

/// What is the same for all bands in a tick, with the machines of one band.
pub struct Breeder<'a> {
    pub circumstances: &'a Circumstances,
    pub skips: Option<&'a SkipTable>,
    pub founder_gene: GeneWriter<'a>,
    pub mutate: GeneWriter<'a>,
}

impl Changes {
    /// For each site.
    pub const MOST_BYTES: usize = 4 + size_of::<Newcomer>();

    pub fn clear(&mut self) {
        self.gone.clear();
        self.arrivals.clear();
        self.founders.clear();
    }

    pub fn bytes(&self) -> usize {
        4 * self.gone.capacity() + size_of::<Newcomer>() * (self.arrivals.capacity() + self.founders.capacity())
    }

    /// Takes in the fates of a run's sites.
    pub fn note(
        &mut self,
        (run, fates): (Run, Lanes<'_>),
        slots: &[u32],
        post: &Post,
        inboxes: &Inboxes,
        vectors: Vectors,
    ) {
        let first = run.start - post.shape.origin(post.band);
        let (mut room, slots) = ([0; LANES], of_run(slots, first));
        let fates = fates.spread(&mut room);
        const STAYS: u32 = Fate::Stays as u32;
        let gone = LaneList::of(vectors, |lane| (slots[lane] != 0) & (fates[lane] != STAYS));
        let founders = LaneList::of(vectors, |lane| (slots[lane] == 0) & (fates[lane] == STAYS));
        let arrivals = LaneList::of(vectors, |lane| fates[lane] > STAYS);
        for (lanes, start) in run.rows() {
            let newcomer = |lane: usize, slot: u32| {
                let site = Site::new(start.x + (lane - lanes.start) as u32, start.y);
                Newcomer { site, position: (first + lane) as u32, fate: fates[lane], slot }
            };
            let sender = |lane: usize| post.slot_of_sender(inboxes.firsts[first + lane]);
            self.gone.extend(gone.within(&lanes).map(|lane| (first + lane) as u32));
            self.founders.extend(founders.within(&lanes).map(|lane| newcomer(lane, 0)));
            self.arrivals.extend(arrivals.within(&lanes).map(|lane| newcomer(lane, sender(lane))));
        }
    }

    /// Gives each newcomer a slot with all that belongs in it. The sites get those from [`Self::commit`].
    #[inline(always)]
    pub fn breed<S: Simd>(
        &mut self,
        simd: S,
        (individuals, post): (&mut Individuals, &Post),
        breeder: &mut Breeder<'_>,
        nursery: &mut Nursery,
    ) {
        let circumstances = breeder.circumstances;
        let in_place = circumstances.file.compiled.breeds_in_place();
        let heirs = if in_place { self.bequeath(individuals, nursery) } else { 0 };
        let (pool, (heirs, others)) = (&mut individuals.pool, self.arrivals.split_at_mut(heirs));
        // The copies go first, since they must be made before an heir mutates the original.
        let batches =
            others.chunks_mut(BATCH).map(|it| (it, true)).chain(heirs.chunks_mut(BATCH).map(|it| (it, false)));
        for (batch, needs_copies) in batches {
            if needs_copies {
                copy(batch, pool, post, circumstances, &mut nursery.copies);
            }
            let children = || batch.iter().filter(|it| Fate::of(it.fate) != Fate::Moved);
            let [xs, ys, slots] = nursery.brood.admit(children().count());
            for (at, child) in children().enumerate() {
                (xs[at], ys[at], slots[at]) = (child.site.x, child.site.y, child.slot);
                prefetch(&pool.labels, child.slot as usize);
            }
            nursery.brood.raise(simd, pool, (circumstances.key(MUTATE), breeder.skips), &mut breeder.mutate);
        }
        breeder.mutate.finish(&mut pool.genes);

        let (hues, length) = (circumstances.key(HUE), pool.length as u32);
        for Newcomer { site, slot, .. } in &mut self.founders {
            *slot = pool.take();
            pool.labels[*slot as usize] = Labels::of_site(*site, circumstances.grid.size, hues);
            breeder.founder_gene.found(*site, *slot * length, length, &mut pool.genes);
        }
        breeder.founder_gene.finish(&mut pool.genes);
    }

    /// Empties the sites of those who are gone, and frees their slots unless an arrival takes one over. Those arrivals
    /// are moved to the front, and counted.
    #[inline(always)]
    fn bequeath(&mut self, Individuals { slots, pool }: &mut Individuals, nursery: &mut Nursery) -> usize {
        let (is_vacated, mut heirs) = (&mut nursery.is_vacated, 0);
        is_vacated.resize(is_vacated.len().max(pool.labels.len()), false);
        for gone in &mut self.gone {
            *gone = std::mem::take(&mut slots[*gone as usize]);
            is_vacated[*gone as usize] = true;
        }
        for at in 0..self.arrivals.len() {
            // Slot 0 is never vacated.
            let slot = if self.arrivals[at].slot < PARCEL { self.arrivals[at].slot } else { 0 };
            self.arrivals.swap(heirs, at);
            heirs += usize::from(std::mem::take(&mut is_vacated[slot as usize]));
        }
        for slot in self.gone.drain(..) {
            pool.free[pool.free_count] = slot;
            pool.free_count += usize::from(std::mem::take(&mut is_vacated[slot as usize]));
        }
        heirs
    }

    pub fn commit(&self, individuals: &mut Individuals) {
        self.gone.iter().for_each(|position| individuals.put(*position as usize, None));
        for Newcomer { position, slot, .. } in self.arrivals.iter().chain(&self.founders) {
            individuals.slots[*position as usize] = *slot;
        }
    }

    /// In place of [`Self::commit`], for a file that does not breed in place.
    pub fn roll_back(&self, individuals: &mut Individuals) {
        self.arrivals.iter().chain(&self.founders).for_each(|newcomer| individuals.pool.give_back(newcomer.slot));
    }
}

/// Gives each a new slot with what its sender had, and any genes from its mate.
#[inline(always)]
fn copy(batch: &mut [Newcomer], pool: &mut Pool, post: &Post, circumstances: &Circumstances, copies: &mut Vec<u32>) {
    copies.clear();
    copies.extend(batch.iter().map(|it| it.slot).filter(|slot| *slot < PARCEL));
    pool.copy_all(copies);
    let (mut copies, mating) = (copies.iter(), circumstances.key(MATING));
    for Newcomer { site, fate, slot, .. } in batch {
        *slot = if *slot < PARCEL {
            copies.next().copied().unwrap_or(0)
        } else {
            let (labels, genes) = post.parcel(*slot);
            pool.admit(labels, bytemuck::cast_slice(genes))
        };
        if Fate::of(*fate) == Fate::Mated {
            mix(pool, *slot, post, post.slot_of_sender(*fate >> Fate::BITS), |n| mating.draw(*site, n));
        }
    }
}

fn mix(pool: &mut Pool, child: u32, post: &Post, mate: u32, draw: impl Fn(u32) -> [u32; 2]) {
    const GENES_IN_A_DRAW: usize = 64;
    for first in (0..pool.length).step_by(GENES_IN_A_DRAW) {
        let (span, mut theirs) = (first..pool.length.min(first + GENES_IN_A_DRAW), [0; GENES_IN_A_DRAW]);
        let all = if mate < PARCEL { pool.genes_of(mate) } else { post.parcel(mate).1 };
        theirs[..span.len()].copy_from_slice(&all[span.clone()]);
        let words = draw((first / GENES_IN_A_DRAW) as u32);
        for (position, (own, theirs)) in pool.genes_of_mut(child)[span].iter_mut().zip(theirs).enumerate() {
            *own = if is_from_mate(position, |_| words) { theirs } else { *own };
        }
    }
}
