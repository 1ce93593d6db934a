//! A world's buffers on a device, and the passes that every model runs over them.

use std::collections::HashMap;

use wgpu::{Buffer, BufferUsages, CommandEncoder};

use super::kernel::Dispatch;
use super::planes::Extent;
use super::shader::{self, THREADS, TILE, Tick, Transfer};
use super::stepper::{MOST_TICKS_IN_A_BATCH, RowCopy, Step, tick_uniform};
use super::{Gpu, Layout, Shader};
use crate::Result;
use crate::world::{Band, Bands, DigestSum, Edges, Grid, Rect};

/// How many 64-bit totals a pass can add to. The last counts the ticks that the device ran.
pub const TALLIES: usize = 48;
pub type Tallies = [u64; TALLIES];

/// Smaller worlds share general kernels, since compiling would cost them more than it saves.
const SPECIALISE_FROM_SITES: u64 = 1 << 16;

/// Buffers that one call binds besides the world's own.
pub type Extras<'a> = &'a [(&'a str, &'a Buffer)];

pub struct DeviceWorld {
    pub gpu: Gpu,
    pub grid: Grid,
    pub seed: u64,
    pub bands: Bands,
    layout: Layout,
    banded: Vec<HashMap<&'static str, Buffer>>,
    pub(super) ticks: Buffer,
    pub(super) totals: Buffer,
}

impl DeviceWorld {
    /// Allocates every band, with all sites empty.
    pub fn new(gpu: &Gpu, grid: Grid, seed: u64, layout: Layout, band_rows: Option<u32>) -> Result<Self> {
        let bands = layout.bands(gpu, grid.size, band_rows);
        layout.check(gpu, grid.size, bands)?;
        let mut banded = vec![HashMap::new(); bands.count()];
        for band in bands.iter() {
            let place = shader::Band {
                width: grid.size.width(),
                height: grid.size.height(),
                torus: (grid.edges == Edges::Torus).into(),
                index: band.index as u32,
                first_row: band.first_row,
                rows: band.rows,
            };
            banded[band.index].insert("band", gpu.uniform("band", &place)?);
            for plane in &layout.planes {
                let buffer = gpu.storage(plane.name, layout.plane_bytes(*plane, band.rows))?;
                if let Extent::Outbox { towards, seen_as } = plane.extent {
                    let reader = (band.index as isize + towards).rem_euclid(bands.count() as isize);
                    banded[reader as usize].insert(seen_as, buffer.clone());
                }
                banded[band.index].insert(plane.name, buffer);
            }
        }
        let tick_bytes = MOST_TICKS_IN_A_BATCH * size_of::<Tick>() as u64;
        let ticks = gpu.buffer("tick", tick_bytes, BufferUsages::UNIFORM | BufferUsages::COPY_DST)?;
        // Until the first step, passes see tick 0, whose keys place the founders.
        gpu.queue.write_buffer(&ticks, 0, bytemuck::bytes_of(&tick_uniform(seed, 0, false)));
        let totals = gpu.storage("totals", size_of::<Tallies>() as u64)?;
        Ok(Self { gpu: gpu.clone(), grid, seed, bands, layout, banded, ticks, totals })
    }

    /// The device memory that the world holds on to.
    pub fn bytes(&self) -> u64 {
        self.layout.bytes(self.bands) + self.ticks.size() + self.totals.size()
    }

    /// One band's buffer, by the name of its plane.
    pub fn plane(&self, band: Band, name: &str) -> &Buffer {
        &self.banded[band.index][name]
    }

    /// Exchanges the names of two planes, for a model that writes each pass's result beside its input.
    pub fn swap(&mut self, a: &str, b: &str) {
        for planes in &mut self.banded {
            if let [Some(a), Some(b)] = planes.get_disjoint_mut([a, b]) {
                std::mem::swap(a, b);
            }
        }
    }

    /// Workgroups that give each tile of a band one.
    pub fn tiles(&self, band: Band) -> [u32; 2] {
        [self.layout.columns.div_ceil(TILE), band.rows.div_ceil(TILE)]
    }

    /// Binds `shader` to each band for which `groups` gives a number of workgroups.
    pub(super) fn dispatches(
        &self,
        shader: &Shader,
        fixed: Option<Grid>,
        extras: Extras<'_>,
        groups: impl Fn(Band) -> Option<[u32; 2]>,
    ) -> Result<Vec<Dispatch>> {
        let kernel = self.gpu.kernel(shader.name, shader.source(fixed))?;
        let shared = [("tick", &self.ticks), ("totals", &self.totals)];
        let dispatch = |(band, groups): (Band, [u32; 2])| {
            let buffers = kernel.bind(&self.gpu, |name| {
                let extra = extras.iter().chain(&shared).find(|(known, _)| *known == name);
                extra.map(|(_, buffer)| *buffer).or_else(|| self.banded[band.index].get(name))
            })?;
            Ok(Dispatch { kernel: kernel.clone(), buffers, groups })
        };
        self.bands.iter().filter_map(|band| Some((band, groups(band)?))).map(dispatch).collect()
    }

    /// One pass of a tick, over every band.
    pub fn pass(&self, shader: &Shader, extras: Extras<'_>, groups: impl Fn(Band) -> [u32; 2]) -> Result<Vec<Step>> {
        let fixed = Some(self.grid).filter(|grid| grid.size.area() >= SPECIALISE_FROM_SITES);
        let dispatches = self.dispatches(shader, fixed, extras, |band| Some(groups(band)))?;
        Ok(dispatches.into_iter().map(Step::Dispatch).collect())
    }

    /// The step that fills a plane's halos from the bands that own those rows. A lone band needs none.
    pub fn exchange(&self, name: &str) -> Option<Step> {
        let row_bytes = self.layout.planes.iter().find(|plane| plane.name == name)?.row_bytes;
        let halo = self.layout.halo as i32;
        let mut copies: Vec<RowCopy> = Vec::new();
        for band in self.bands.iter() {
            for row in (-halo..0).chain(band.rows as i32..band.rows as i32 + halo) {
                let Some(world_row) = self.grid.row(band.first_row as i32 + row) else { continue };
                let owner = self.bands.holding(world_row);
                // Shaders read a band's own rows in place, even where they wrap into its halo.
                if owner == band {
                    continue;
                }
                let copy = RowCopy {
                    from: self.plane(owner, name).clone(),
                    from_offset: u64::from(world_row - owner.first_row + self.layout.halo) * row_bytes,
                    to: self.plane(band, name).clone(),
                    to_offset: (row + halo) as u64 * row_bytes,
                    bytes: row_bytes,
                };
                match copies.last_mut() {
                    Some(last) if last.is_followed_by(&copy) => last.bytes += row_bytes,
                    _ => copies.push(copy),
                }
            }
        }
        (!copies.is_empty()).then_some(Step::Exchange(copies))
    }

    /// Runs `shader` over every tile now. Each band is a submission, so that none runs long enough to be reset.
    pub fn run(&self, shader: &Shader, extras: Extras<'_>) -> Result<()> {
        let mut previous = None;
        for dispatch in self.dispatches(shader, None, extras, |band| Some(self.tiles(band)))? {
            if let Some(submission) = previous.replace(self.gpu.submit(self.encode(&[dispatch]))?) {
                self.gpu.wait(submission)?;
            }
        }
        previous.map_or(Ok(()), |submission| self.gpu.wait(submission))
    }

    pub(super) fn encode(&self, dispatches: &[Dispatch]) -> CommandEncoder {
        let mut encoder = self.gpu.encoder();
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
        dispatches.iter().for_each(|dispatch| dispatch.encode(&mut pass, 0));
        drop(pass);
        encoder
    }

    pub(super) fn clear_totals(&self) {
        self.gpu.queue.write_buffer(&self.totals, 0, bytemuck::bytes_of(&[0u64; TALLIES]));
    }

    /// The totals once `encoder` has run.
    pub(super) fn totals_after(&self, encoder: CommandEncoder) -> Result<Tallies> {
        let mut totals = [0; TALLIES];
        self.gpu.download(encoder, &self.totals, bytemuck::bytes_of_mut(&mut totals))?;
        Ok(totals)
    }

    /// Runs a shader that tallies, and returns its totals.
    pub fn tally(&self, shader: &Shader, extras: Extras<'_>) -> Result<Tallies> {
        self.clear_totals();
        self.run(shader, extras)?;
        self.totals_after(self.gpu.encoder())
    }

    /// Runs a shader built on `common/digest`.
    pub fn digest(&self, shader: &Shader) -> Result<DigestSum> {
        let totals = self.tally(shader, &[])?;
        Ok(DigestSum([totals[0] as u32, totals[1] as u32]))
    }

    /// A thread for each site of `rect`, in each band that it touches, one shader after another.
    fn transfer(&self, shaders: &[Shader], rect: Rect, records: &Buffer) -> Result<CommandEncoder> {
        let transfer = Transfer { corner: [rect.x, rect.y], size: [rect.width, rect.height] };
        let transfer = self.gpu.uniform("transfer", &transfer)?;
        let extras = [("transfer", &transfer), ("records", records)];
        let groups = [(rect.area() as u32).div_ceil(THREADS), 1];
        let mut dispatches = Vec::new();
        for shader in shaders {
            dispatches
                .extend(self.dispatches(shader, None, &extras, |band| band.overlaps(&rect.rows()).then_some(groups))?);
        }
        Ok(self.encode(&dispatches))
    }

    /// Has `shader` gather a rectangle's records into a zeroed buffer, and brings them to the host.
    pub fn read(&self, shader: Shader, rect: Rect, into: &mut [u8]) -> Result<()> {
        let records = self.gpu.storage("records", into.len() as u64)?;
        self.gpu.download(self.transfer(&[shader], rect, &records)?, &records, into)
    }

    /// Has `shaders` put a rectangle's records in place, then refreshes the halos of `plane`.
    pub fn write(&self, shaders: &[Shader], rect: Rect, records: &[u8], plane: &str) -> Result<()> {
        let records = self.gpu.upload("records", records)?;
        self.gpu.submit(self.transfer(shaders, rect, &records)?)?;
        self.refresh_halos(plane)
    }

    /// Fills these planes with zeros, halos included.
    pub fn zero(&self, planes: &[&str]) -> Result<()> {
        let mut encoder = self.gpu.encoder();
        for band in self.bands.iter() {
            planes.iter().for_each(|name| encoder.clear_buffer(self.plane(band, name), 0, None));
        }
        self.gpu.finish(encoder)
    }

    pub fn refresh_halos(&self, plane: &str) -> Result<()> {
        let mut encoder = self.gpu.encoder();
        if let Some(Step::Exchange(copies)) = self.exchange(plane) {
            copies.iter().for_each(|copy| copy.encode(&mut encoder));
        }
        self.gpu.finish(encoder)
    }
}
