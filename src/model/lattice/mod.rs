//! Models that keep a small record on every site, and whose tick looks at most three sites away.
//!
//! Such a model supplies its rules, as [`Lattice`] asks, and gets storage, bands, transfers, digests and painting on
//! all three backends from here.

mod host;
mod patch;
mod program;
mod public;
pub mod records;
mod wgsl_layout;

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

pub use self::patch::Patch;
pub use self::program::Pass;
use super::seams::Reduction;
use super::shader::{Declarations, STREAMS, TALLIES, wgsl};
use super::{
    About, BandBuffer, Cells, Executor, HostBackend, Model, Parameters, Pieces, Program, Scenario, Seams, Setup,
    Statistics, Tally,
};
use crate::Result;
use crate::error::refuse;
use crate::world::{Arrows, Grid, Key, Rect, Shading, Site, Size, Stream};

/// How many sites away a tick may look.
pub const REACH: u32 = 3;

/// What a tick depends on besides the sites.
#[non_exhaustive]
pub struct Moment<'a, Rules> {
    /// The world's size and edges.
    pub grid: Grid,
    /// What [`Lattice::rules`] made of the parameters.
    pub rules: &'a Rules,
    seed: u64,
    tick: u64,
    /// On the CPU backend, what the model's [`Survey`] found.
    pub surveyed: u32,
    seams: Option<&'a Seams>,
}

impl<Rules> Moment<'_, Rules> {
    /// The key to a stream's draws in this tick.
    pub fn key(&self, stream: Stream) -> Key {
        Key::new(self.seed, self.tick, stream)
    }

    /// For a [`Survey`]: adds to each count those of any other ranks that share the world.
    ///
    /// # Errors
    /// If another rank has failed.
    pub fn sum_over_world(&self, counts: Vec<u64>) -> Result<Vec<u64>> {
        match self.seams {
            Some(seams) => seams.reduce(Reduction::Sum, counts),
            None => Ok(counts),
        }
    }
}

/// The record of each site at tick 0.
pub type Start<Record> = Box<dyn Fn(Site) -> Record + Send + Sync>;

/// A tick of one band, which fills that band's next records and returns its events.
pub type BandTick<Record, Rules> = fn(&Moment<'_, Rules>, &Patch<'_, Record>, &mut [Record]) -> Vec<u64>;

/// Works out one figure of the whole world, from the bands that this process holds. It becomes [`Moment::surveyed`].
pub type Survey<Record, Rules> = fn(&Moment<'_, Rules>, &[Patch<'_, Record>]) -> Result<u32>;

/// A model's shader code. `docs/lattice.md` lists what it can call.
#[derive(Clone, Copy, Debug)]
pub struct Wgsl {
    pub(crate) types: &'static str,
    pub(crate) tick: &'static str,
    pub(crate) count: &'static str,
    pub(crate) shade: &'static str,
    pub(crate) arrows: &'static str,
    /// Constants and structs that are generated from Rust, and come before `types`.
    pub(crate) declarations: fn() -> Declarations,
}

impl Wgsl {
    /// Defines `tally(sum, amount)`, for a [`Pass`] of your own that counts events.
    pub const TALLY: &str = wgsl!("common/tally");

    /// - `types` defines `Record` and `Rules`, laid out as in Rust. It is part of every shader.
    /// - `tick` defines `fn next_record(place: vec2i) -> Record`, unless the model has [passes](Lattice::passes) of
    ///   its own.
    /// - `count` defines `fn count(record: Record)`, as [`Lattice::count`].
    /// - `shade` defines `fn shade_of(record: Record) -> u32`, as [`Lattice::shade`].
    pub const fn new(types: &'static str, tick: &'static str, count: &'static str, shade: &'static str) -> Self {
        Self {
            types,
            tick,
            count,
            shade,
            arrows: "fn arrows_of(record: Record) -> u32 { return 0u; }\n",
            declarations: Declarations::default,
        }
    }

    /// `arrows` defines `fn arrows_of(record: Record) -> u32`, as [`Lattice::arrows`].
    #[must_use]
    pub const fn with_arrows(mut self, arrows: &'static str) -> Self {
        self.arrows = arrows;
        self
    }
}

/// A model with a small record on each site. Everything that it computes must be in integers, and every random number
/// must come from a [`Key`], so that all backends agree.
pub trait Lattice: Sized + 'static {
    /// What a site holds: a whole number of 32-bit words, aligned as one, and all zero where the site is empty.
    type Record: Pod + PartialEq + Send + Sync;
    /// The parameters as integers: at least one word, which shaders see as the uniform `rules`.
    type Rules: Pod + Send + Sync;

    /// Its name, parameters, fields and looks.
    const ABOUT: About;
    /// How many kinds of event a tick counts; up to 48.
    const EVENTS: usize;
    /// How many sums [`Self::count`] adds to; up to 48.
    const SUMS: usize;
    /// Its rules once more, for a GPU.
    const WGSL: Wgsl;
    /// Its rules a third time, for the CPU's threads. Without it, the backend `cpu` runs the reference.
    const BAND_TICK: Option<BandTick<Self::Record, Self::Rules>> = None;

    /// # Errors
    /// For parameters that are each in range but do not go together.
    fn rules(size: Size, parameters: &Parameters) -> Result<Self::Rules>;

    /// # Errors
    /// For a start that cannot be made.
    fn start(setup: &Setup<'_>) -> Result<Start<Self::Record>>;

    /// # Errors
    /// For a record from a file or an edit that the rules could not take. The words follow "the cell at (x, y)".
    fn check_record(record: Self::Record) -> Result<(), &'static str>;

    /// The whole tick in the plainest way. Takes the sites in row order, and returns the next ones and the events.
    fn reference_tick(moment: &Moment<'_, Self::Rules>, sites: &[Self::Record]) -> (Vec<Self::Record>, Vec<u64>);

    /// Adds a site to the sums from which the statistics are made.
    fn count(record: &Self::Record, sums: &mut [u64]);

    /// Named columns, of which the first must be `population`. Their names must not depend on the figures.
    fn statistics(parameters: &Parameters, sums: &[u64], events: &[u64]) -> Statistics;

    /// A site's position in the palette that the model's [`Looks`](super::Looks) gave.
    fn shade(record: &Self::Record, shading: &Shading) -> u32;

    /// The record with its cell taken away, and any ground left as it is.
    fn cleared(_record: Self::Record) -> Self::Record {
        Zeroable::zeroed()
    }

    /// The passes of a tick on a GPU. Together they read the buffer `sites` and fill the buffer `next`.
    fn passes(_size: Size, _rules: &Self::Rules) -> Vec<Pass> {
        vec![Pass::site_by_site::<Self>()]
    }

    /// Any other buffers that those passes use. Each band has its own.
    fn buffers(_size: Size) -> Vec<BandBuffer> {
        Vec::new()
    }

    /// What has to be known of the whole world before [`Self::BAND_TICK`] runs, if these rules need anything.
    fn survey(_rules: &Self::Rules) -> Option<Survey<Self::Record, Self::Rules>> {
        None
    }

    /// Changes the next records of `rows`, once [`Self::BAND_TICK`] has made them all.
    fn finish_tick(_moment: &Moment<'_, Self::Rules>, _rows: Range<u32>, _records: &mut [Self::Record]) {}

    /// What is drawn on top of a site when the view is close enough. [`Wgsl::with_arrows`] gives a GPU the same.
    fn arrows(_record: &Self::Record, _shading: &Shading) -> Arrows {
        Arrows::NONE
    }
}

pub(crate) const fn model<M: Lattice>() -> &'static dyn Model {
    &OnLattice::<M>(PhantomData)
}

/// Refuses what would otherwise fail far from its cause.
pub(crate) fn check<M: Lattice>() -> Result<()> {
    let bytes = size_of::<M::Record>();
    if [bytes, size_of::<M::Rules>()].iter().any(|bytes| *bytes == 0 || !bytes.is_multiple_of(4))
        || align_of::<M::Record>() != 4
    {
        refuse!("its record and its rules must each be one or more words of 4 bytes, and its record aligned to one");
    }
    if M::EVENTS.max(M::SUMS) > TALLIES || M::ABOUT.streams.len() > STREAMS {
        refuse!("it may have up to {TALLIES} kinds of event, {TALLIES} sums and {STREAMS} streams");
    }
    if M::ABOUT.colors.is_empty() {
        refuse!("it needs a colour mode");
    }
    let fits = |field: &&super::Field| [1, 2, 4].contains(&field.bytes) && field.span().end <= bytes;
    match M::ABOUT.fields.iter().find(|field| !fits(field)) {
        Some(field) => refuse!("the field {} must be of 1, 2 or 4 bytes, within the record's {bytes}", field.name),
        None => Ok(()),
    }
}

struct OnLattice<M>(PhantomData<fn() -> M>);

impl<M: Lattice> OnLattice<M> {
    const ABOUT: &'static About = &About {
        record_bytes: size_of::<M::Record>(),
        events: M::EVENTS,
        census: [Tally::Sum; TALLIES].split_at(if M::SUMS < TALLIES { M::SUMS } else { TALLIES }).0,
        ..M::ABOUT
    };
}

impl<M: Lattice> Model for OnLattice<M> {
    fn about(&self) -> &'static About {
        Self::ABOUT
    }

    fn check(&self, size: Size, parameters: &Parameters) -> Result<()> {
        M::rules(size, parameters).map(drop)
    }

    fn check_record(&self, record: &[u8]) -> Result<(), &'static str> {
        M::check_record(bytemuck::pod_read_unaligned(record))
    }

    fn vacate(&self, record: &mut [u8]) {
        record.copy_from_slice(bytemuck::bytes_of(&M::cleared(bytemuck::pod_read_unaligned(record))));
    }

    fn start(&self, setup: &Setup<'_>) -> Result<Pieces> {
        let start = M::start(setup)?;
        let piece = move |chunk: Rect| {
            let site =
                |index: usize| Site::new(chunk.x + index as u32 % chunk.width, chunk.y + index as u32 / chunk.width);
            let mut words = vec![0u32; chunk.area() as usize * size_of::<M::Record>() / 4];
            words.par_chunks_exact_mut(size_of::<M::Record>() / 4).enumerate().for_each(|(index, record)| {
                bytemuck::cast_slice_mut(record).copy_from_slice(bytemuck::bytes_of(&start(site(index))));
            });
            (chunk, words)
        };
        Ok(Box::new(Cells::chunks(self, setup.partition.rect(setup.grid.size)).map(piece)))
    }

    fn program(&self, size: Size, parameters: &Parameters) -> Result<Program> {
        Ok(program::of::<M>(size, &M::rules(size, parameters)?))
    }

    fn check_shaders(&self) -> Result<()> {
        wgsl_layout::check::<M>().map_err(|error| error.context(format_args!("the model {}", M::ABOUT.name)))
    }

    fn host_engine(&self, setup: &Setup<'_>, backend: HostBackend) -> Result<Box<dyn Executor>> {
        Ok(Box::new(host::HostEngine::<M>::new(setup, backend)?))
    }

    fn host_bytes(&self, size: Size, backend: HostBackend) -> u64 {
        // The reference keeps a few arrays of its own during a tick.
        let copies = if backend == HostBackend::Cpu && M::BAND_TICK.is_some() { 2 } else { 5 };
        size.area() * size_of::<M::Record>() as u64 * copies
    }

    fn statistics(&self, scenario: &Scenario, census: &[u64], events: &[u64]) -> Statistics {
        M::statistics(&scenario.parameters, census, events)
    }
}

/// What the command Clear leaves of a record.
fn after_clear<M: Lattice>(record: M::Record) -> M::Record {
    if M::ABOUT.clear_takes_ground { Zeroable::zeroed() } else { M::cleared(record) }
}
