//! A world's buffers on a device, and the passes that every model runs over them.

use std::collections::HashMap;

use wgpu::Buffer;

use super::kernel::Dispatch;
use super::planes::Extent;
use super::schedule::TICK_SLOTS;
use super::shader::{self, THREADS, TILE, Tick, Transfer, wgsl};
use super::stepper::RowCopy;
use super::{Gpu, Layout, Shader, Spares, Step, Stepper};
use crate::Result;
use crate::world::{Band, Bands, DigestSum, Edges, Grid, Rect};

/// How many 64-bit totals a pass can add to. The last counts receipts.
pub const TALLIES: usize = 48;
pub type Tallies = [u64; TALLIES];

/// The most that is read or written at once.
pub const TRANSFER_BYTES: usize = 8 << 20;
const RECORDS: &str = "records";

pub const RECEIPT: Shader = Shader::of_no_model("receipt", &[wgsl!("common/tally"), wgsl!("common/receipt")]);

/// Smaller worlds share general kernels, since compiling would cost them more than it saves.
const SPECIALISE_FROM_SITES: u64 = 1 << 16;

/// Buffers that one call binds besides the world's own.
pub type Extras<'a> = &'a [(&'a str, &'a Buffer)];

pub struct DeviceWorld {
    pub gpu: Gpu,
    pub grid: Grid,
    pub seed: u64,
    pub bands: Bands,
    pub spares: Spares,
    layout: Layout,
    banded: Vec<HashMap<&'static str, Buffer>>,
    pub(super) ticks: Buffer,
    pub(super) totals: Buffer,
    transfer: Buffer,
    pub(super) receipt: Dispatch,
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
        let ticks = gpu.storage("tick", size_of::<[Tick; TICK_SLOTS]>() as u64)?;
        let totals = gpu.storage("totals", size_of::<Tallies>() as u64)?;
        let transfer = gpu.storage("transfer", size_of::<Transfer>() as u64)?;
        let kernel = gpu.kernel(RECEIPT.name, RECEIPT.source(None))?;
        let buffers = kernel.bind(gpu, |name| Some(if name == "totals" { &totals } else { &ticks }))?;
        let receipt = Dispatch { kernel, buffers, groups: [1, 1] };
        let spares = Spares::new(gpu);
        // Reserved now, so that the world can still be saved once other programs have taken all the memory.
        spares.lend(RECORDS, layout.bytes(bands).min(TRANSFER_BYTES as u64))?;
        Ok(Self { gpu: gpu.clone(), grid, seed, bands, spares, layout, banded, ticks, totals, transfer, receipt })
    }

    /// The device memory that the world holds on to, but for its spares.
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

    /// Binds `shader` to each band that `groups` gives any workgroups.
    pub(super) fn dispatches(
        &self,
        shader: &Shader,
        fixed: Option<Grid>,
        extras: Extras<'_>,
        groups: impl Fn(Band) -> [u32; 2],
    ) -> Result<Vec<Step>> {
        let kernel = self.gpu.kernel(shader.name, shader.source(fixed))?;
        let shared = [("tick", &self.ticks), ("totals", &self.totals)];
        let dispatch = |(band, groups): (Band, [u32; 2])| {
            let buffers = kernel.bind(&self.gpu, |name| {
                let extra = extras.iter().chain(&shared).find(|(known, _)| *known == name);
                extra.map(|(_, buffer)| *buffer).or_else(|| self.banded[band.index].get(name))
            })?;
            Ok(Step::Dispatch(Dispatch { kernel: kernel.clone(), buffers, groups }))
        };
        let bands = self.bands.iter().map(|band| (band, groups(band)));
        bands.filter(|(_, groups)| !groups.contains(&0)).map(dispatch).collect()
    }

    /// One pass of a tick, over every band.
    pub fn pass(&self, shader: &Shader, extras: Extras<'_>, groups: impl Fn(Band) -> [u32; 2]) -> Result<Vec<Step>> {
        let fixed = Some(self.grid).filter(|grid| grid.size.area() >= SPECIALISE_FROM_SITES);
        self.dispatches(shader, fixed, extras, groups)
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

    /// Runs passes that are no part of a tick, and returns their totals. They draw with the keys of tick 0.
    pub(super) fn run_once(&self, steps: Vec<Step>) -> Result<Tallies> {
        Stepper::new(steps).advance(self, 0..1, None)
    }

    /// Runs `shader` over every tile now, and returns its totals.
    pub fn run(&self, shader: &Shader, extras: Extras<'_>) -> Result<Tallies> {
        self.run_once(self.dispatches(shader, None, extras, |band| self.tiles(band))?)
    }

    /// Runs a shader built on `common/digest`.
    pub fn digest(&self, shader: &Shader) -> Result<DigestSum> {
        let totals = self.run(shader, &[])?;
        Ok(DigestSum([totals[0] as u32, totals[1] as u32]))
    }

    /// A thread for each site of `rect`, in each band that it touches, one shader after another.
    fn transfer(&self, shaders: &[Shader], rect: Rect, records: &Buffer) -> Result<Vec<Step>> {
        let transfer = Transfer { corner: [rect.x, rect.y], size: [rect.width, rect.height] };
        self.gpu.write(&self.transfer, bytemuck::bytes_of(&transfer))?;
        let extras = [("transfer", &self.transfer), ("records", records)];
        let groups = |band: Band| [(rect.area() as u32).div_ceil(THREADS), band.overlaps(&rect.rows()).into()];
        let mut steps = Vec::new();
        for shader in shaders {
            steps.extend(self.dispatches(shader, None, &extras, groups)?);
        }
        Ok(steps)
    }

    /// Has `shader` gather a rectangle's records into a zeroed buffer, and brings them to the host.
    pub fn read(&self, shader: Shader, rect: Rect, into: &mut [u8]) -> Result<()> {
        let records = self.spares.zeroed(RECORDS, into.len() as u64)?;
        self.run_once(self.transfer(&[shader], rect, &records)?)?;
        self.gpu.download(self.gpu.encoder(), &records, into)
    }

    /// Has `shaders` put a rectangle's records in place, then refreshes the halos of `plane`.
    pub fn write(&self, shaders: &[Shader], rect: Rect, records: &[u8], plane: &str) -> Result<()> {
        let records = self.spares.holding(RECORDS, records)?;
        let mut steps = self.transfer(shaders, rect, &records)?;
        steps.extend(self.exchange(plane));
        self.run_once(steps).map(drop)
    }

    /// Fills these planes with zeros, halos included. Each band is a submission, so that none runs for long.
    pub fn zero(&self, planes: &[&str]) -> Result<()> {
        self.bands.iter().try_for_each(|band| {
            let mut encoder = self.gpu.encoder();
            planes.iter().for_each(|name| encoder.clear_buffer(self.plane(band, name), 0, None));
            self.gpu.finish(encoder)
        })
    }

    pub fn refresh_halos(&self, plane: &str) -> Result<()> {
        self.run_once(self.exchange(plane).into_iter().collect()).map(drop)
    }
}
