//! Running commands on a device: many ticks to a submission when they are quick, and a part of a pass when it is slow.

use std::collections::BTreeMap;
use std::time::Duration;

use web_time::Instant;
use wgpu::{Buffer, CommandEncoder};

use super::Gpu;
use super::border::Departure;
use super::commands::{Command, ZEROED_BYTES};
use super::schedule::{Piece, Rounds, Schedule, Submission};
use super::stopwatch::Stopwatch;
use super::storage::{Storage, Tallies};
use crate::Result;
use crate::world::Timings;

/// Short enough for a window's frames to slip between submissions, and far from any driver's watchdog. A browser is
/// slow to say that one has finished, which would otherwise shrink them to nothing.
const SUBMISSION_TIME: Duration = Duration::from_millis(if cfg!(native) { 6 } else { 20 });

/// How much a device has been asked to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Commands {
    pub dispatches: u64,
    pub copies: u64,
}

impl std::ops::AddAssign for Commands {
    fn add_assign(&mut self, more: Self) {
        (self.dispatches, self.copies) = (self.dispatches + more.dispatches, self.copies + more.copies);
    }
}

/// A round of commands, and what has been learnt about how much of them fits in a submission.
pub struct Stepper {
    /// One, or one for each way round that the alternating planes can be.
    phases: Vec<Vec<Command>>,
    /// Of the bands that add to them.
    totals: Vec<Buffer>,
    /// `None` until something has been timed.
    submission_groups: Option<u64>,
}

impl Stepper {
    pub fn new(phases: Vec<Vec<Command>>) -> Self {
        let totals = phases.iter().flatten().filter_map(|command| match command {
            Command::Dispatch { totals, .. } => totals.clone(),
            _ => None,
        });
        Self { totals: totals.collect::<BTreeMap<_, _>>().into_values().collect(), phases, submission_groups: None }
    }

    /// Returns what each band tallied, which for ticks are the events of the last.
    pub async fn run(
        &mut self,
        storage: &Storage,
        rounds: Rounds,
        asked: &mut Commands,
        timings: Option<&mut Timings>,
    ) -> Result<Vec<Tallies>> {
        let gpu = &storage.gpu;
        let shapes = self.phases.iter().map(|commands| commands.iter().map(Command::groups).collect()).collect();
        let mut schedule = Schedule::new(&storage.streams, shapes, rounds);
        let mut stopwatch = timings.map(|timings| Stopwatch::new(gpu, timings)).transpose()?.flatten();
        let mut encoding = Encoding { storage, encoder: gpu.encoder(), receipts: 0, asked, departure: None };
        for buffer in self.totals.iter().chain([&storage.results]) {
            encoding.encoder.clear_buffer(buffer, 0, None);
        }

        let started = Instant::now();
        let mut submitted = 0;
        // Two submissions are kept in flight, so that the device never waits for the host to encode.
        let mut in_flight = None;
        while !schedule.is_done() {
            let submission = schedule.cut(self.submission_groups.unwrap_or(*gpu.submission_groups.start()));
            gpu.write(&storage.ticks, bytemuck::cast_slice(&submission.uniforms))?;
            submitted += submission.groups;
            let pieces: Vec<_> =
                submission.pieces.iter().map(|piece| (piece, &self.phases[piece.phase][piece.step])).collect();
            for stretch in
                pieces.split_inclusive(|(_, command)| matches!(command, Command::Depart(_) | Command::Arrive))
            {
                if let Some(stopwatch) = &mut stopwatch {
                    encoding.add_timed(&submission, stretch, stopwatch);
                    stopwatch.run(encoding.take(), stretch.iter().map(|(_, command)| command.name())).await?;
                } else {
                    encoding.add(&submission, stretch);
                }
                encoding.cross(stretch[stretch.len() - 1].1).await?;
            }
            if !schedule.is_done()
                && stopwatch.is_none()
                && let Some(earlier) = in_flight.replace(gpu.submit_watched(encoding.take())?)
            {
                gpu.finished(earlier).await?;
                self.learn(gpu, submitted - submission.groups, started);
            }
        }

        const BYTES: u64 = size_of::<Tallies>() as u64;
        for (totals, position) in self.totals.iter().zip(1..) {
            encoding.encoder.copy_buffer_to_buffer(totals, 0, &storage.results, position * BYTES, BYTES);
        }
        let mut results: Vec<Tallies> = bytemuck::zeroed_vec(1 + self.totals.len());
        gpu.download(encoding.encoder, &storage.results, bytemuck::cast_slice_mut(&mut results)).await?;
        self.learn(gpu, submitted, started);
        // Metal drops work that runs too long without saying so.
        if results.remove(0)[0] != u64::from(encoding.receipts) {
            return Err(gpu.failure("dropped some of its work, so the world can no longer be trusted"));
        }
        Ok(results)
    }

    /// Submissions grow by steps, since the work done so far may have been the easy part.
    fn learn(&mut self, gpu: &Gpu, groups_done: u64, started: Instant) {
        let (fewest, most) = gpu.submission_groups.clone().into_inner();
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
    asked: &'a mut Commands,
    departure: Option<Departure>,
}

type Work<'a> = (&'a Piece, &'a Command);

impl Encoding<'_> {
    fn take(&mut self) -> CommandEncoder {
        std::mem::replace(&mut self.encoder, self.storage.gpu.encoder())
    }

    /// The host's share of a command. The device has the interior to work on while the host waits for letters.
    async fn cross(&mut self, command: &Command) -> Result<()> {
        let Storage { gpu, border: Some(border), .. } = self.storage else { return Ok(()) };
        if let Command::Depart(cargo) = command {
            self.departure = Some(border.depart(gpu, self.take(), *cargo)?);
        } else if let Some(departure) = self.departure.take_if(|_| matches!(command, Command::Arrive)) {
            gpu.submit(self.take())?;
            border.arrive(gpu, departure).await?;
        }
        Ok(())
    }

    fn add(&mut self, submission: &Submission, pieces: &[Work<'_>]) {
        // wgpu puts a barrier before a dispatch that writes a buffer which its compute pass has used already, and all
        // other barriers before the pass. So in a pass of their own, a step's bands run side by side. A lone band
        // has nothing to gain, and passes cost time.
        let is_lone = self.storage.bands.count() == 1;
        let share_a_pass = |(piece, command): &Work<'_>, (next_piece, next): &Work<'_>| match (command, next) {
            (Command::Dispatch { step, .. }, Command::Dispatch { step: next_step, .. }) => {
                is_lone || (step == next_step && piece.step <= next_piece.step)
            }
            _ => false,
        };
        for run in pieces.chunk_by(share_a_pass) {
            match run[0] {
                (_, Command::Dispatch { .. }) => self.add_pass(run),
                transfer => self.add_transfer(submission, transfer),
            }
        }
    }

    /// Ends with a receipt.
    fn add_pass(&mut self, pieces: &[Work<'_>]) {
        let mut pass = self.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
        for (piece, command) in pieces {
            if let Command::Dispatch { dispatch, .. } = command {
                dispatch.encode_part(&mut pass, piece.slot, piece.groups);
            }
        }
        self.storage.receipt.encode(&mut pass);
        self.receipts = self.receipts.wrapping_add(1);
        self.asked.dispatches += pieces.len() as u64 + 1;
    }

    fn add_transfer(&mut self, submission: &Submission, (piece, command): Work<'_>) {
        match command {
            Command::Copies(copies) => {
                copies.iter().for_each(|copy| copy.encode(&mut self.encoder));
                self.asked.copies += copies.len() as u64;
            }
            Command::Zero(buffer, all) => {
                let start =
                    all.start + u64::from(submission.uniforms[piece.slot as usize].first_group[0]) * ZEROED_BYTES;
                let bytes = (u64::from(piece.groups[0]) * ZEROED_BYTES).min(all.end - start);
                self.encoder.clear_buffer(buffer, start, Some(bytes));
            }
            Command::Dispatch { .. } | Command::Depart(_) | Command::Arrive => {}
        }
    }

    /// With each piece between two timestamps.
    fn add_timed(&mut self, submission: &Submission, pieces: &[Work<'_>], stopwatch: &Stopwatch<'_>) {
        for (lap, (piece, command)) in (0..).zip(pieces) {
            if let Command::Dispatch { dispatch, .. } = command {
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
