//! A world's buffers on a device.

use std::collections::HashMap;

use wgpu::Buffer;

use super::kernel::Dispatch;
use super::schedule::TICK_SLOTS;
use super::seam_exchange::SeamExchange;
use super::{BufferPool, Gpu, PooledBuffer};
use crate::Result;
use crate::model::shader::{self, TALLIES, Tick, Transfer, wgsl};
use crate::model::{Extent, Layout, Program, Setup, Shader};
use crate::world::{Band, Bands, Edges, Grid, Rect, Stream};

/// What the passes of one band have added up.
pub type Tallies = [u64; TALLIES];

pub const RECEIPT: Shader = Shader::of_no_model("receipt", &[wgsl!("common/receipt")]);

/// Each band has its own, since a buffer that all wrote to would make them wait for one another.
pub const TOTALS: &str = "totals";

/// Room for the totals of so many bands and segments, which one transfer can carry back.
const KEPT_TOTALS: usize = 1024;
/// Ticks in two strides, and a census.
pub const SEGMENTS_IN_A_ROW: usize = 3;

/// Buffers by name, with the bytes that each has for one world.
pub type BufferSizes = Vec<(&'static str, u64)>;

pub struct Storage {
    pub gpu: Gpu,
    pub grid: Grid,
    pub streams: Vec<Stream>,
    pub bands: Bands,
    /// `None` if the bands are all of the world.
    pub seam_exchange: Option<SeamExchange>,
    pub layout: Layout,
    pub buffer_pool: BufferPool,
    /// As [`Program::cost`].
    pub cost: u64,
    alternating: Option<[&'static str; 2]>,
    banded: Vec<HashMap<&'static str, Buffer>>,
    constants: HashMap<&'static str, Buffer>,
    pub ticks: Buffer,
    /// What goes back to the host after a run: the count of receipts in the room of one band's totals, and then
    /// those of each segment.
    pub results: Buffer,
    pub receipt: Dispatch,
    /// For sums over bands: every band's part, and the whole.
    pub summing: [Buffer; 2],
}

impl Storage {
    /// Allocates every band, with all buffers zeroed.
    pub fn new(gpu: &Gpu, setup: &Setup<'_>, streams: Vec<Stream>, program: &Program) -> Result<Self> {
        let mut storage = Self::without_buffers(gpu, setup, streams, program)?;
        let (layout, bands) = (&storage.layout, storage.bands);
        for band in bands.iter() {
            for band_buffer in &layout.buffers {
                let buffer = gpu.storage(band_buffer.name, layout.buffer_bytes(*band_buffer, band.rows))?;
                if let Extent::Outbox { towards, seen_as } = band_buffer.extent {
                    let reader = (band.index as isize + towards).rem_euclid(bands.count() as isize);
                    // What leaves by one seam does not come in by the other.
                    let is_foreign = setup.seams.is_some() && reader != band.index as isize + towards;
                    let inbox = if is_foreign { gpu.storage(seen_as, buffer.size())? } else { buffer.clone() };
                    storage.banded[reader as usize].insert(seen_as, inbox);
                }
                storage.banded[band.index].insert(band_buffer.name, buffer);
            }
        }
        let constants = program.constants.iter().map(|(name, bytes)| Ok((*name, gpu.upload(name, bytes)?)));
        Ok(Self { constants: constants.collect::<Result<_>>()?, ..storage })
    }

    /// The buffers and constants of a world in one band.
    pub fn sizes(program: &Program, rows: u32) -> BufferSizes {
        let buffers =
            program.layout.buffers.iter().filter(|band_buffer| !matches!(band_buffer.extent, Extent::Outbox { .. }));
        let buffers = buffers.map(|band_buffer| (band_buffer.name, program.layout.buffer_bytes(*band_buffer, rows)));
        let constants = program.constants.iter().map(|(name, bytes)| (*name, bytes.len() as u64));
        buffers.chain(constants).map(|(name, bytes)| (name, bytes.max(1).next_multiple_of(16))).collect()
    }

    /// Allocates those for so many worlds, end to end.
    pub fn for_several(
        gpu: &Gpu,
        setup: &Setup<'_>,
        streams: Vec<Stream>,
        program: &Program,
        worlds: u64,
    ) -> Result<Self> {
        let mut storage = Self::without_buffers(gpu, setup, streams, program)?;
        for (name, bytes) in Self::sizes(program, setup.partition.rows) {
            storage.banded[0].insert(name, gpu.storage(name, worlds * bytes)?);
        }
        Ok(storage)
    }

    fn without_buffers(gpu: &Gpu, setup: &Setup<'_>, streams: Vec<Stream>, program: &Program) -> Result<Self> {
        let (layout, grid) = (program.layout.clone(), setup.grid);
        let bands = layout.bands(gpu, grid.size, setup.partition, setup.band_rows);
        layout.check(gpu, grid.size, bands)?;
        let sum_bytes = layout.longest_sum();
        let mut banded = vec![HashMap::new(); bands.count()];
        for band in bands.iter() {
            let whereabouts = shader::Band {
                width: grid.size.width(),
                height: grid.size.height(),
                torus: (grid.edges == Edges::Torus).into(),
                index: band.index as u32,
                first_row: band.first_row,
                rows: band.rows,
            };
            banded[band.index].insert("band", gpu.uniform("band", &whereabouts)?);
            banded[band.index].insert(TOTALS, gpu.storage(TOTALS, size_of::<Tallies>() as u64)?);
        }
        let ticks = gpu.storage("tick", size_of::<[Tick; TICK_SLOTS]>() as u64)?;
        let kept = KEPT_TOTALS.max(SEGMENTS_IN_A_ROW * bands.count());
        let results = gpu.storage("results", ((1 + kept) * size_of::<Tallies>()) as u64)?;
        let kernel = gpu.kernel(RECEIPT.name, RECEIPT.source(None))?;
        let buffers = kernel.bind(gpu, |name| Some(if name == "receipts" { &results } else { &ticks }))?;
        Ok(Self {
            gpu: gpu.clone(),
            grid,
            streams,
            bands,
            seam_exchange: setup.seams.clone().map(|seams| SeamExchange::new(gpu, &layout, seams)).transpose()?,
            layout,
            buffer_pool: BufferPool::new(gpu),
            cost: program.cost,
            alternating: program.alternating,
            banded,
            constants: HashMap::new(),
            ticks,
            results,
            receipt: Dispatch { kernel, buffers, groups: [1, 1] },
            summing: [gpu.storage("parts", sum_bytes * bands.count() as u64)?, gpu.storage("whole", sum_bytes)?],
        })
    }

    /// The device memory that the world holds on to, but for its pool and its results.
    pub fn bytes(&self) -> u64 {
        self.layout.bytes(self.bands) + self.ticks.size()
    }

    /// How many segments' totals there is room for.
    pub fn most_segments(&self) -> usize {
        (self.results.size() as usize / size_of::<Tallies>() - 1) / self.bands.count()
    }

    pub fn set_constants(&self, program: &Program) -> Result<()> {
        program.constants.iter().try_for_each(|(name, bytes)| self.gpu.write(&self.constants[name], bytes))
    }

    /// Whether the alternating buffers are flipped, in each phase.
    pub fn ways_round(&self) -> impl Iterator<Item = bool> {
        [false].into_iter().chain(self.alternating.map(|_| true))
    }

    pub fn transfer(&self, rect: Rect) -> Result<PooledBuffer> {
        let transfer = Transfer { corner: [rect.x, rect.y], size: [rect.width, rect.height] };
        self.buffer_pool.holding("transfer", bytemuck::bytes_of(&transfer))
    }

    /// What a band's shaders bind under `name`, while the alternating buffers are `flipped` or not.
    pub fn buffer(&self, band: Band, name: &str, flipped: bool) -> Option<&Buffer> {
        let name = match self.alternating.filter(|_| flipped) {
            Some([one, other] | [other, one]) if one == name => other,
            _ => name,
        };
        let shared = || self.constants.get(name).or(matches!(name, "tick" | "batch_tick").then_some(&self.ticks));
        self.banded[band.index].get(name).or_else(shared)
    }
}
