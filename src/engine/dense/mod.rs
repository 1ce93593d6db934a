//! Engines for models that keep a small record on every site, and whose tick looks at most three sites away.
//!
//! Such a model supplies its rules three times, as [`Dense`] asks, and gets storage, bands, transfers, digests and
//! painting on all three backends from here.

mod gpu;
mod host;
mod patch;

use bytemuck::Pod;

pub(crate) use self::gpu::shaders;
pub use self::gpu::{Shaders, declarations, layout};
pub use self::patch::Patch;
use super::{Cells, Counts, Engine, Parameters, Place, Setup};
use crate::Result;
use crate::gpu::{DeviceWorld, Extras, Step};
use crate::world::{Arrows, Grid, Key, Rect, Shading, Site, Size, Stream};

/// How far a tick may look, and so the rows of halo.
pub const REACH: u32 = 3;

/// What a tick depends on besides the sites.
pub struct Moment<'a, Rules> {
    pub grid: Grid,
    pub rules: &'a Rules,
    seed: u64,
    tick: u64,
    /// The population when the tick began, if the model asks for it.
    pub population: u64,
}

impl<Rules> Moment<'_, Rules> {
    pub fn key(&self, stream: Stream) -> Key {
        Key::new(self.seed, self.tick, stream)
    }
}

/// The record of each site at tick 0.
pub type Start<Record> = Box<dyn Fn(Site) -> Record + Sync>;

pub trait Dense: 'static {
    /// A whole number of words.
    type Record: Pod + PartialEq + Send + Sync;
    /// The parameters as integers. Shaders see them as the uniform `rules`.
    type Rules: Pod + Send + Sync;

    const EVENTS: usize;
    /// How many sums [`Self::count`] adds to. The first is the population.
    const SUMS: usize;
    const SHADERS: Shaders;

    fn rules(size: Size, parameters: &Parameters) -> Result<Self::Rules>;

    fn start(setup: &Setup<'_>) -> Result<Start<Self::Record>>;

    /// The whole tick in the plainest way. Returns the next world and the events.
    fn reference_tick(moment: &Moment<'_, Self::Rules>, sites: &[Self::Record]) -> (Vec<Self::Record>, Counts);

    /// The CPU backend's tick for one band, which fills `next`.
    fn band_tick(
        moment: &Moment<'_, Self::Rules>,
        patch: &Patch<'_, Self::Record>,
        next: &mut [Self::Record],
    ) -> Counts;

    /// What the CPU backend does once all bands are done.
    fn finish_tick(_moment: &Moment<'_, Self::Rules>, _sites: &mut [Self::Record]) {}

    /// The passes of a tick, which read the plane `sites` and write the plane `next`.
    fn passes(world: &DeviceWorld, rules: &Self::Rules, extras: Extras<'_>) -> Result<Vec<Step>>;

    /// Whether a tick needs [`Moment::population`], which shaders keep in the buffer `living`.
    fn needs_population(_rules: &Self::Rules) -> bool {
        false
    }

    fn count(record: &Self::Record, sums: &mut [u64]);

    fn shade(record: &Self::Record, shading: &Shading) -> u32;

    fn arrows(_record: &Self::Record) -> Arrows {
        Arrows::default()
    }

    /// A site with nothing living on it.
    fn cleared(record: Self::Record) -> Self::Record;
}

pub fn engine<M: Dense>(setup: &Setup<'_>) -> Result<Box<dyn Engine>> {
    use rayon::prelude::*;
    // Before any large allocation, since it may refuse.
    let start = setup.populate.then(|| M::start(setup)).transpose()?;
    let mut engine: Box<dyn Engine> = match setup.place {
        Place::Gpu(gpu) => Box::new(gpu::GpuEngine::<M>::new(gpu, setup)?),
        _ => Box::new(host::HostEngine::<M>::new(setup)?),
    };
    if let Some(start) = start {
        for chunk in chunks::<M>(setup.grid.size) {
            let site = |index: u32| Site::new(chunk.x + index % chunk.width, chunk.y + index / chunk.width);
            let records: Vec<M::Record> =
                (0..chunk.area() as u32).into_par_iter().map(|index| start(site(index))).collect();
            engine.write(chunk, bytemuck::cast_slice(&records))?;
        }
    }
    Ok(engine)
}

/// The most memory that a host engine takes.
pub fn host_bytes<M: Dense>(size: Size, place: &Place) -> u64 {
    // The reference keeps a few arrays of its own during a tick.
    size.area() * size_of::<M::Record>() as u64 * if let Place::Reference = place { 5 } else { 2 }
}

fn chunks<M: Dense>(size: Size) -> impl Iterator<Item = Rect> {
    size.rect().chunks((Cells::CHUNK_BYTES / size_of::<M::Record>()) as u32)
}
