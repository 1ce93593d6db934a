//! A program's steps as commands over one world's buffers.

use wgpu::{Buffer, CommandEncoder};

use super::kernel::Dispatch;
use super::storage::{Storage, TOTALS};
use crate::Result;
use crate::model::shader::{THREADS, TILE, wgsl};
use crate::model::{Groups, Shader, Step};
use crate::world::{Band, Rect, View};

pub const SUM: Shader = Shader::of_no_model("sum", &[wgsl!("common/sum")]);

/// Smaller worlds share general kernels, since compiling would cost them more than it saves.
const SPECIALISE_FROM_SITES: u64 = 1 << 16;
/// Texels along the side of one workgroup of `common/paint`.
const TEXELS_ACROSS: u32 = 16;
/// Zeroing this much counts as one workgroup, so that it too can be cut.
pub const ZEROED_BYTES: u64 = 1 << 16;

pub enum Command {
    Dispatch {
        dispatch: Dispatch,
        /// The position of its step, which it shares with the other bands' dispatches.
        step: usize,
        /// The band's position and its totals, if it adds to them.
        totals: Option<(usize, Buffer)>,
    },
    Copies(Vec<RangeCopy>),
    Zero(Buffer),
}

impl Command {
    pub fn name(&self) -> &'static str {
        if let Self::Dispatch { dispatch, .. } = self { dispatch.kernel.name } else { "exchange" }
    }

    /// Copies cannot be cut, so they count as one workgroup.
    pub fn groups(&self) -> [u32; 2] {
        match self {
            Self::Dispatch { dispatch, .. } => dispatch.groups,
            Self::Copies(_) => [1, 1],
            Self::Zero(buffer) => [buffer.size().div_ceil(ZEROED_BYTES) as u32, 1],
        }
    }
}

pub struct RangeCopy {
    from: Buffer,
    from_offset: u64,
    to: Buffer,
    to_offset: u64,
    bytes: u64,
}

impl RangeCopy {
    fn is_followed_by(&self, next: &Self) -> bool {
        (&self.from, self.from_offset + self.bytes, &self.to, self.to_offset + self.bytes)
            == (&next.from, next.from_offset, &next.to, next.to_offset)
    }

    pub fn encode(&self, encoder: &mut CommandEncoder) {
        encoder.copy_buffer_to_buffer(&self.from, self.from_offset, &self.to, self.to_offset, self.bytes);
    }
}

/// What some steps are being run for.
#[derive(Clone, Copy)]
pub enum Purpose {
    /// They will run again and again, so a large world's shape is compiled into them.
    Ticks,
    Once,
    Transfer(Rect),
    Painting(View),
}

pub struct Binder<'a> {
    pub storage: &'a Storage,
    pub purpose: Purpose,
    /// Buffers to bind besides the world's own.
    pub extras: &'a [(&'a str, &'a Buffer)],
    pub flipped: bool,
}

impl Binder<'_> {
    pub fn commands(&self, steps: &[Step]) -> Result<Vec<Command>> {
        let mut commands = Vec::new();
        for (position, step) in steps.iter().enumerate() {
            match *step {
                Step::Pass(shader, groups) => self.pass(shader, groups, position, &mut commands)?,
                Step::Exchange(plane) => commands.extend(self.exchange(plane)?),
                // On one device, a band reads its neighbours' outboxes where they lie.
                Step::Deliver => {}
                Step::Sum(plane) => commands.extend(self.sum(plane, position)?),
                Step::Zero(plane) => commands.extend(self.planes(plane)?.into_iter().cloned().map(Command::Zero)),
            }
        }
        Ok(commands)
    }

    /// Each band's.
    fn planes(&self, name: &str) -> Result<Vec<&Buffer>> {
        let storage = self.storage;
        let planes = storage.bands.iter().map(|band| storage.buffer(band, name, self.flipped));
        planes.collect::<Option<_>>().ok_or_else(|| storage.gpu.failure(&format!("has no plane `{name}`")))
    }

    fn groups(&self, groups: Groups, band: Band) -> [u32; 2] {
        let tiles_across = self.storage.layout.columns.div_ceil(TILE);
        match (groups, self.purpose) {
            (Groups::Tiles, _) => [tiles_across, band.rows.div_ceil(TILE)],
            (Groups::Seams, _) => [tiles_across, if self.storage.bands.count() > 1 { 2 } else { 0 }],
            (Groups::Threads(count), _) => [count.div_ceil(THREADS), 1],
            (Groups::Strips { across, rows }, _) => [(across * band.rows.div_ceil(rows)).div_ceil(THREADS), 1],
            (Groups::Records, Purpose::Transfer(rect)) => {
                [(rect.area() as u32).div_ceil(THREADS), band.overlaps(&rect.rows()).into()]
            }
            (Groups::Texels, Purpose::Painting(View { block, blocks, .. })) => {
                let first = (band.first_row / block).max(blocks.y);
                let end = band.row_range().end.div_ceil(block).min(blocks.rows().end);
                [blocks.width, end.saturating_sub(first)].map(|texels| texels.div_ceil(TEXELS_ACROSS))
            }
            (Groups::Records | Groups::Texels, _) => [0, 0],
        }
    }

    fn pass(&self, shader: Shader, groups: Groups, step: usize, commands: &mut Vec<Command>) -> Result<()> {
        let Storage { gpu, grid, bands, .. } = self.storage;
        let mut bands = bands.iter().filter(|band| !self.groups(groups, *band).contains(&0)).peekable();
        if bands.peek().is_none() {
            return Ok(());
        }
        let is_specialised = matches!(self.purpose, Purpose::Ticks) && grid.size.area() >= SPECIALISE_FROM_SITES;
        let kernel = gpu.kernel(shader.name, shader.source(is_specialised.then_some(*grid)))?;
        for band in bands {
            let find = |name: &str| {
                let extra = self.extras.iter().find(|(known, _)| *known == name);
                extra.map(|(_, buffer)| *buffer).or_else(|| self.storage.buffer(band, name, self.flipped))
            };
            let totals = find(TOTALS).filter(|_| kernel.binds(TOTALS)).map(|totals| (band.index, totals.clone()));
            let dispatch = Dispatch {
                buffers: kernel.bind(gpu, find)?,
                kernel: kernel.clone(),
                groups: self.groups(groups, band),
            };
            commands.push(Command::Dispatch { dispatch, step, totals });
        }
        Ok(())
    }

    /// A lone band needs none.
    fn exchange(&self, name: &str) -> Result<Option<Command>> {
        let Storage { grid, bands, layout, .. } = self.storage;
        let planes = self.planes(name)?;
        let row_bytes = layout.planes.iter().find(|plane| plane.name == name).map_or(0, |plane| plane.row_bytes);
        let halo = layout.halo as i32;
        let mut copies: Vec<RangeCopy> = Vec::new();
        for band in bands.iter() {
            for row in (-halo..0).chain(band.rows as i32..band.rows as i32 + halo) {
                let Some(world_row) = grid.row(band.first_row as i32 + row) else { continue };
                let owner = bands.holding(world_row);
                // Shaders read a band's own rows in place, even where they wrap into its halo.
                if owner == band {
                    continue;
                }
                let copy = RangeCopy {
                    from: planes[owner.index].clone(),
                    from_offset: u64::from(world_row - owner.first_row + layout.halo) * row_bytes,
                    to: planes[band.index].clone(),
                    to_offset: (row + halo) as u64 * row_bytes,
                    bytes: row_bytes,
                };
                match copies.last_mut() {
                    Some(last) if last.is_followed_by(&copy) => last.bytes += row_bytes,
                    _ => copies.push(copy),
                }
            }
        }
        Ok((!copies.is_empty()).then_some(Command::Copies(copies)))
    }

    /// A lone band's part is already the whole.
    fn sum(&self, name: &str, step: usize) -> Result<Vec<Command>> {
        let Storage { gpu, ticks, summing: [parts, whole], .. } = self.storage;
        let planes = self.planes(name)?;
        if planes.len() == 1 {
            return Ok(Vec::new());
        }
        let copy = |from: &Buffer, to: &Buffer, to_offset| RangeCopy {
            from: from.clone(),
            from_offset: 0,
            to: to.clone(),
            to_offset,
            bytes: whole.size(),
        };
        let kernel = gpu.kernel(SUM.name, SUM.source(None))?;
        let buffers = kernel.bind(gpu, |name| match name {
            "parts" => Some(parts),
            "whole" => Some(whole),
            _ => Some(ticks),
        })?;
        Ok(vec![
            Command::Copies(
                planes.iter().zip(0..).map(|(plane, band)| copy(plane, parts, band * whole.size())).collect(),
            ),
            Command::Dispatch { dispatch: Dispatch { kernel, buffers, groups: [1, 1] }, step, totals: None },
            Command::Copies(planes.iter().map(|plane| copy(whole, plane, 0)).collect()),
        ])
    }
}
