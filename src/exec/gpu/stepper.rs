//! Running commands on a device: many ticks to a submission when they are quick, and a part of a pass when it is slow.

use std::collections::BTreeMap;
use std::time::Duration;

use web_time::Instant;
use wgpu::{Buffer, CommandEncoder};

use super::commands::{GpuCommand, ZEROED_BYTES};
use super::schedule::{Piece, Rounds, Schedule, Segment, Submission};
use super::seam_exchange::PendingSend;
use super::stopwatch::Stopwatch;
use super::storage::{Storage, Tallies};
use crate::Result;
use crate::model::GpuWork;
use crate::world::Timings;

/// Short enough for a window's frames to slip between submissions, and far from any driver's watchdog. A browser is
/// slow to say that one has finished, which would otherwise shrink them to nothing.
const SUBMISSION_TIME: Duration = Duration::from_millis(if cfg!(native) { 6 } else { 20 });

/// About the instructions that the slowest built-in pass takes for each thread.
const USUAL_COST: u64 = 4000;

/// A program that may take far longer for a site starts with less, down to one workgroup.
fn fewest_groups(storage: &Storage) -> u64 {
    (storage.gpu.submission_groups.start() * USUAL_COST / storage.cost.max(USUAL_COST)).max(1)
}

/// The commands of one round, such as a tick or a census.
pub struct Round {
    /// One list of commands, or two if the world has alternating buffers: one for each way round.
    phases: Vec<Vec<GpuCommand>>,
    /// Their workgroups.
    shapes: Vec<Vec<[u32; 2]>>,
    /// The totals buffer of each band that adds to its totals.
    totals: Vec<Buffer>,
}

impl Round {
    pub fn new(phases: Vec<Vec<GpuCommand>>) -> Self {
        let totals = phases.iter().flatten().filter_map(|command| match command {
            GpuCommand::Dispatch { totals, .. } => totals.clone(),
            _ => None,
        });
        let totals = totals.collect::<BTreeMap<_, _>>().into_values().collect();
        let shapes = phases.iter().map(|commands| commands.iter().map(GpuCommand::groups).collect()).collect();
        Self { phases, shapes, totals }
    }

    /// Runs it by itself, and returns what each band tallied.
    pub fn run(&self, storage: &Storage, rounds: Rounds, asked: &mut GpuWork) -> Result<Vec<Tallies>> {
        Ok(Stepper::default().run(storage, &[(self, rounds)], asked, None)?.concat())
    }
}

/// What has been learnt about how much of some work fits in a submission.
#[derive(Default)]
pub struct Stepper {
    /// `None` until something has been timed.
    submission_groups: Option<u64>,
}

impl Stepper {
    /// Runs up to [`Storage::most_segments`] segments with no pause between them. Returns each band's tallies for each
    /// segment. For ticks, those are the events that were counted.
    pub fn run(
        &mut self,
        storage: &Storage,
        segments: &[(&Round, Rounds)],
        asked: &mut GpuWork,
        timings: Option<&mut Timings>,
    ) -> Result<Vec<Vec<Tallies>>> {
        let gpu = &storage.gpu;
        let outline = segments.iter().map(|(round, rounds)| Segment { shapes: &round.shapes, rounds: *rounds });
        let mut schedule = Schedule::new(&storage.streams, outline.collect());
        let mut stopwatch = timings.map(|timings| Stopwatch::new(gpu, timings)).transpose()?.flatten();
        let mut encoding = Encoding::new(storage, asked);

        let started = Instant::now();
        let mut submitted = 0;
        // Two submissions are kept in flight, so that the device never waits for the host to encode.
        let mut in_flight = None;
        while !schedule.is_done() {
            let submission = schedule.cut(self.submission_groups.unwrap_or(fewest_groups(storage)));
            gpu.write(&storage.ticks, bytemuck::cast_slice(&submission.uniforms))?;
            submitted += submission.groups;
            let pieces = submission.pieces.iter();
            let pieces: Vec<_> = pieces.map(|it| (it, &segments[it.segment].0.phases[it.phase][it.step])).collect();
            let ends_stretch = |(piece, command): &Work<'_>| {
                piece.ends_segment || matches!(command, GpuCommand::Send(_) | GpuCommand::Receive)
            };
            for stretch in pieces.split_inclusive(ends_stretch) {
                let (last, command) = stretch[stretch.len() - 1];
                let totals = &segments[last.segment].0.totals;
                encoding.begin_segment(last.segment, totals);
                if let Some(stopwatch) = &mut stopwatch {
                    encoding.add_timed(&submission, stretch, stopwatch);
                    stopwatch.run(encoding.take(), stretch.iter().map(|(_, command)| command.name()))?;
                } else {
                    encoding.add(&submission, stretch);
                }
                encoding.cross(command)?;
                if last.ends_segment {
                    encoding.keep(totals);
                }
            }
            if !schedule.is_done()
                && stopwatch.is_none()
                && let Some(earlier) = in_flight.replace(gpu.submit_watched(encoding.take())?)
            {
                gpu.finished(earlier)?;
                self.learn(storage, submitted - submission.groups, started);
            }
        }

        let mut results = encoding.finish()?.into_iter();
        self.learn(storage, submitted, started);
        Ok(segments.iter().map(|(round, _)| results.by_ref().take(round.totals.len()).collect()).collect())
    }

    /// Submissions grow by steps, since the work done so far may have been the easy part.
    fn learn(&mut self, storage: &Storage, groups_done: u64, started: Instant) {
        let (fewest, most) = (fewest_groups(storage), *storage.gpu.submission_groups.end());
        let fitting = groups_done as f64 * SUBMISSION_TIME.as_secs_f64() / started.elapsed().as_secs_f64();
        self.submission_groups =
            Some((fitting as u64).min(4 * self.submission_groups.unwrap_or(fewest)).clamp(fewest, most));
    }
}

/// The submission that is being put together, and counts that run on through all of them.
struct Encoding<'a> {
    storage: &'a Storage,
    encoder: CommandEncoder,
    receipts: u32,
    asked: &'a mut GpuWork,
    sending: Option<PendingSend>,
    /// The segment whose totals were cleared last.
    segment: Option<usize>,
    /// How many bands' totals lie in [`Storage::results`].
    kept: usize,
}

type Work<'a> = (&'a Piece, &'a GpuCommand);

impl<'a> Encoding<'a> {
    const TALLY_BYTES: u64 = size_of::<Tallies>() as u64;

    fn new(storage: &'a Storage, asked: &'a mut GpuWork) -> Self {
        let mut encoder = storage.gpu.encoder();
        encoder.clear_buffer(&storage.results, 0, Some(Self::TALLY_BYTES));
        Self { storage, encoder, receipts: 0, asked, sending: None, segment: None, kept: 0 }
    }

    /// Does nothing if that segment has begun already.
    fn begin_segment(&mut self, segment: usize, totals: &[Buffer]) {
        if self.segment.replace(segment) != Some(segment) {
            totals.iter().for_each(|totals| self.encoder.clear_buffer(totals, 0, None));
        }
    }

    /// Puts a segment's totals aside on the device, where they wait until the end.
    fn keep(&mut self, totals: &[Buffer]) {
        for totals in totals {
            self.kept += 1;
            let offset = self.kept as u64 * Self::TALLY_BYTES;
            self.encoder.copy_buffer_to_buffer(totals, 0, &self.storage.results, offset, Self::TALLY_BYTES);
        }
    }

    /// Waits for all of the work, and returns the totals that were kept.
    fn finish(self) -> Result<Vec<Tallies>> {
        let Storage { gpu, results: on_device, .. } = self.storage;
        let mut results: Vec<Tallies> = bytemuck::zeroed_vec(1 + self.kept);
        gpu.download(self.encoder, on_device, bytemuck::cast_slice_mut(&mut results))?;
        // Metal drops work that runs too long without saying so.
        if results.remove(0)[0] != u64::from(self.receipts) {
            return Err(gpu.failure("dropped some of its work, so the world can no longer be trusted"));
        }
        Ok(results)
    }

    fn take(&mut self) -> CommandEncoder {
        std::mem::replace(&mut self.encoder, self.storage.gpu.encoder())
    }

    /// The host's share of a command. The device has the interior to work on while the host waits for messages.
    fn cross(&mut self, command: &GpuCommand) -> Result<()> {
        let Storage { gpu, seam_exchange: Some(seam_exchange), .. } = self.storage else { return Ok(()) };
        if let GpuCommand::Send(payload) = command {
            self.sending = Some(seam_exchange.send(gpu, self.take(), *payload)?);
        } else if let Some(sending) = self.sending.take_if(|_| matches!(command, GpuCommand::Receive)) {
            gpu.submit(self.take())?;
            seam_exchange.receive(gpu, sending)?;
        }
        Ok(())
    }

    fn add(&mut self, submission: &Submission, pieces: &[Work<'_>]) {
        // wgpu puts a barrier before a dispatch that writes a buffer which its compute pass has used already, and all
        // other barriers before the pass. So in a pass of their own, a step's bands run side by side. A lone band
        // has nothing to gain, and passes cost time.
        let is_lone = self.storage.bands.count() == 1;
        let share_a_pass = |(piece, command): &Work<'_>, (next_piece, next): &Work<'_>| match (command, next) {
            (GpuCommand::Dispatch { step, .. }, GpuCommand::Dispatch { step: next_step, .. }) => {
                is_lone || (step == next_step && piece.step <= next_piece.step)
            }
            _ => false,
        };
        for run in pieces.chunk_by(share_a_pass) {
            match run[0] {
                (_, GpuCommand::Dispatch { .. }) => self.add_pass(run),
                transfer => self.add_transfer(submission, transfer),
            }
        }
    }

    /// Ends with a receipt.
    fn add_pass(&mut self, pieces: &[Work<'_>]) {
        let mut pass = self.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
        for (piece, command) in pieces {
            if let GpuCommand::Dispatch { dispatch, .. } = command {
                dispatch.encode_part(&mut pass, piece.slot, piece.groups);
            }
        }
        self.storage.receipt.encode(&mut pass);
        self.receipts = self.receipts.wrapping_add(1);
        self.asked.dispatches += pieces.len() as u64 + 1;
    }

    fn add_transfer(&mut self, submission: &Submission, (piece, command): Work<'_>) {
        match command {
            GpuCommand::Copies(copies) => {
                copies.iter().for_each(|copy| copy.encode(&mut self.encoder));
                self.asked.copies += copies.len() as u64;
            }
            GpuCommand::Zero(buffer, all) => {
                let start =
                    all.start + u64::from(submission.uniforms[piece.slot as usize].first_group[0]) * ZEROED_BYTES;
                let bytes = (u64::from(piece.groups[0]) * ZEROED_BYTES).min(all.end - start);
                self.encoder.clear_buffer(buffer, start, Some(bytes));
            }
            GpuCommand::Dispatch { .. } | GpuCommand::Send(_) | GpuCommand::Receive => {}
        }
    }

    /// As [`Self::add`], but puts each piece between two timestamps.
    fn add_timed(&mut self, submission: &Submission, pieces: &[Work<'_>], stopwatch: &Stopwatch<'_>) {
        for (lap, (piece, command)) in (0..).zip(pieces) {
            if let GpuCommand::Dispatch { dispatch, .. } = command {
                let mut pass = stopwatch.pass(&mut self.encoder, Some(lap), Some(lap));
                dispatch.encode_part(&mut pass, piece.slot, piece.groups);
                continue;
            }
            // Copies cannot carry timestamps, but empty passes around them can.
            stopwatch.pass(&mut self.encoder, Some(lap), None);
            self.add_transfer(submission, (piece, command));
            stopwatch.pass(&mut self.encoder, None, Some(lap));
        }
        self.add_pass(&[]);
    }
}
