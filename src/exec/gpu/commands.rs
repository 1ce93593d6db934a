//! A program's steps as commands over one world's buffers.

use std::ops::Range;

use wgpu::{Buffer, CommandEncoder};

use super::ShaderVariant;
use super::kernel::Dispatch;
use super::seam_exchange::{HEAD, Payload, SeamExchange};
use super::stacking::Stack;
use super::storage::{Storage, TOTALS};
use crate::Result;
use crate::model::shader::{THREADS, TILE, wgsl};
use crate::model::{Groups, Shader, Step};
use crate::world::{Band, Rect, View};

pub const SUM: Shader = Shader::of_no_model("sum", &[wgsl!("common/sum")]);

/// Texels along the side of one workgroup of `common/paint`.
const TEXELS_ACROSS: u32 = 16;
/// Zeroing this much counts as one workgroup, so that it too can be cut.
pub const ZEROED_BYTES: u64 = 1 << 16;

pub enum GpuCommand {
    Dispatch {
        dispatch: Dispatch,
        /// The position of its step, which it shares with the other bands' dispatches.
        step: usize,
        /// The band's position and its totals, if it adds to them.
        totals: Option<(usize, Buffer)>,
    },
    Copies(Vec<RangeCopy>),
    Zero(Buffer, Range<u64>),
    /// Starts the messages in the border's outgoing buffers on their way.
    Send(Payload),
    /// Waits for the neighbours' messages.
    Receive,
}

impl GpuCommand {
    pub fn name(&self) -> &'static str {
        if let Self::Dispatch { dispatch, .. } = self { dispatch.kernel.name } else { "exchange" }
    }

    /// Copies cannot be cut, so they count as one workgroup.
    pub fn groups(&self) -> [u32; 2] {
        match self {
            Self::Dispatch { dispatch, .. } => dispatch.groups,
            Self::Copies(_) | Self::Send(_) | Self::Receive => [1, 1],
            Self::Zero(_, bytes) => [(bytes.end - bytes.start).div_ceil(ZEROED_BYTES) as u32, 1],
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
    pub fn new((from, from_offset): (&Buffer, u64), (to, to_offset): (&Buffer, u64), bytes: u64) -> Self {
        Self { from: from.clone(), from_offset, to: to.clone(), to_offset, bytes }
    }

    /// Makes one command of the copies, merging those that are adjacent.
    pub fn together(copies: impl IntoIterator<Item = Self>) -> Option<GpuCommand> {
        let mut joined: Vec<Self> = Vec::new();
        for copy in copies {
            match joined.last_mut() {
                Some(last) if last.is_followed_by(&copy) => last.bytes += copy.bytes,
                _ => joined.push(copy),
            }
        }
        (!joined.is_empty()).then_some(GpuCommand::Copies(joined))
    }

    fn is_followed_by(&self, next: &Self) -> bool {
        (&self.from, self.from_offset + self.bytes, &self.to, self.to_offset + self.bytes)
            == (&next.from, next.from_offset, &next.to, next.to_offset)
    }

    pub fn encode(&self, encoder: &mut CommandEncoder) {
        encoder.copy_buffer_to_buffer(&self.from, self.from_offset, &self.to, self.to_offset, self.bytes);
    }
}

/// What some steps are being run for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The steps will run again and again, so a large world's shape is compiled into their shaders.
    Ticks,
    /// The steps run once, on all partitions of a world together. Only these and ticks send messages across a seam.
    Together,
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
    /// In a batch, the worlds that the steps are for.
    pub stack: Option<&'a Stack<'a>>,
}

impl Binder<'_> {
    pub fn commands(&self, steps: &[Step]) -> Result<Vec<GpuCommand>> {
        let is_crossing = |step: &Step| matches!(step, Step::Exchange(_) | Step::Deliver);
        let (mut commands, mut first) = (Vec::new(), 0);
        for stage in steps.split_inclusive(is_crossing) {
            let for_bands = |is_due: &dyn Fn(Band) -> bool, commands: &mut Vec<GpuCommand>| {
                stage.iter().zip(first..).try_for_each(|(step, position)| self.add(*step, position, is_due, commands))
            };
            // Only passes can be done for some bands before the rest.
            let (last, passes) = (stage[stage.len() - 1], &stage[..stage.len() - 1]);
            let is_divisible = passes.iter().all(|step| matches!(step, Step::Pass(..)));
            if let Some(seam_exchange) = self.seam_exchange().filter(|_| is_crossing(&last)) {
                let interior = if is_divisible { self.storage.bands.interior(self.storage.layout.halo) } else { 0..0 };
                let [sending, receiving] = self.crossing(seam_exchange, last)?;
                for_bands(&|band| !interior.contains(&band.index), &mut commands)?;
                commands.extend(sending);
                if is_divisible {
                    for_bands(&|band| interior.contains(&band.index), &mut commands)?;
                }
                commands.extend(self.exchange(last)?.into_iter().chain(receiving));
            } else {
                for_bands(&|_| true, &mut commands)?;
                commands.extend(self.exchange(last)?);
            }
            first += stage.len();
        }
        Ok(commands)
    }

    fn add(
        &self,
        step: Step,
        position: usize,
        is_due: &dyn Fn(Band) -> bool,
        commands: &mut Vec<GpuCommand>,
    ) -> Result<()> {
        match step {
            Step::Pass(shader, groups) => commands.extend(self.pass(shader, groups, position, is_due)?),
            Step::Sum(band_buffer) => commands.extend(self.sum(band_buffer, position)?),
            Step::Zero(band_buffer) => commands.extend(self.zero(band_buffer)?),
            Step::Exchange(_) | Step::Deliver => {}
        }
        Ok(())
    }

    fn seam_exchange(&self) -> Option<&SeamExchange> {
        self.storage.seam_exchange.as_ref().filter(|_| matches!(self.purpose, Purpose::Ticks | Purpose::Together))
    }

    /// The buffer of this name in each band.
    pub(super) fn buffers(&self, name: &str) -> Result<Vec<&Buffer>> {
        let storage = self.storage;
        let buffers = storage.bands.iter().map(|band| storage.buffer(band, name, self.flipped));
        buffers.collect::<Option<_>>().ok_or_else(|| storage.gpu.failure(&format!("has no buffer `{name}`")))
    }

    fn zero(&self, name: &str) -> Result<Vec<GpuCommand>> {
        let buffers = self.buffers(name)?;
        let Some(stack) = self.stack else {
            return Ok(buffers
                .into_iter()
                .map(|band_buffer| GpuCommand::Zero(band_buffer.clone(), 0..band_buffer.size()))
                .collect());
        };
        let sizes = stack.sizes.iter().filter(|(known, _)| *known == name);
        let stretches = sizes.flat_map(|(_, room)| Stack::stretches(stack.slots, *room));
        Ok(stretches.map(|bytes| GpuCommand::Zero(buffers[0].clone(), bytes)).collect())
    }

    fn groups(&self, groups: Groups, band: Band) -> [u32; 2] {
        let tiles_across = self.storage.layout.columns.div_ceil(TILE);
        match (groups, self.purpose) {
            (Groups::Tiles, _) => [tiles_across, band.rows.div_ceil(TILE)],
            (Groups::Seams, _) => [tiles_across, if band.rows < self.storage.grid.size.height() { 2 } else { 0 }],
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

    fn pass(
        &self,
        shader: Shader,
        groups: Groups,
        step: usize,
        is_due: &dyn Fn(Band) -> bool,
    ) -> Result<Vec<GpuCommand>> {
        let (Storage { gpu, grid, bands, .. }, mut commands) = (self.storage, Vec::new());
        let mut bands =
            bands.iter().filter(|band| is_due(*band) && !self.groups(groups, *band).contains(&0)).peekable();
        let Some(first) = bands.peek().copied() else { return Ok(commands) };
        let is_specialised =
            matches!(self.purpose, Purpose::Ticks) && gpu.variant(grid.size) == ShaderVariant::Specialised;
        let (kernel, worlds) = match self.stack {
            Some(stack) => {
                (stack.kernel(self.storage, shader, self.groups(groups, first)[1])?, stack.slots.len() as u32)
            }
            None => (gpu.kernel(shader.name, shader.source(is_specialised.then_some(*grid)))?, 1),
        };
        for band in bands {
            let find = |name: &str| {
                let extra = self.extras.iter().find(|(known, _)| *known == name);
                extra.map(|(_, buffer)| *buffer).or_else(|| self.storage.buffer(band, name, self.flipped))
            };
            let [across, down] = self.groups(groups, band);
            let totals = find(TOTALS)
                .filter(|_| kernel.binds(TOTALS) && self.stack.is_none())
                .map(|totals| (band.index, totals.clone()));
            let dispatch =
                Dispatch { buffers: kernel.bind(gpu, find)?, kernel: kernel.clone(), groups: [across, down * worlds] };
            commands.push(GpuCommand::Dispatch { dispatch, step, totals });
        }
        Ok(commands)
    }

    /// A lone band's part is already the whole.
    fn sum(&self, name: &str, step: usize) -> Result<Vec<GpuCommand>> {
        let Storage { gpu, ticks, summing: [parts, whole], .. } = self.storage;
        let buffers = self.buffers(name)?;
        if buffers.len() == 1 && self.seam_exchange().is_none() {
            return Ok(Vec::new());
        }
        let bytes = buffers[0].size();
        let copy = |from, to| RangeCopy::new(from, to, bytes);
        let kernel = gpu.kernel(SUM.name, SUM.source(None))?;
        let bindings = kernel.bind(gpu, |name| match name {
            "parts" => Some(parts),
            "whole" => Some(whole),
            _ => Some(ticks),
        })?;
        let gathering = buffers.iter().zip(0..).map(|(part, band)| copy((*part, 0), (parts, band * whole.size())));
        let mut commands = vec![
            GpuCommand::Copies(gathering.collect()),
            GpuCommand::Dispatch {
                dispatch: Dispatch { kernel, buffers: bindings, groups: [1, 1] },
                step,
                totals: None,
            },
        ];
        let mut sum = (whole, 0);
        if let Some(SeamExchange { buffers: [seam, _], .. }) = self.seam_exchange() {
            let sending = GpuCommand::Copies(vec![copy(sum, (&seam.outgoing, HEAD))]);
            commands.extend([sending, GpuCommand::Send(Payload::Sum(bytes)), GpuCommand::Receive]);
            sum = (&seam.incoming, HEAD);
        }
        commands.push(GpuCommand::Copies(buffers.iter().map(|part| copy(sum, (*part, 0))).collect()));
        Ok(commands)
    }
}
