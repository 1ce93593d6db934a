//! Advancing a world on its device, and taking its census on the way without stopping.

use std::ops::Range;

use super::{GpuWorld, combined};
use crate::Result;
use crate::exec::gpu::batch::BatchRequest;
use crate::exec::gpu::commands::{Binder, Purpose};
use crate::exec::gpu::schedule::Rounds;
use crate::exec::gpu::stepper::Round;
use crate::exec::gpu::storage::{SEGMENTS_IN_A_ROW, Tallies};
use crate::model::{Counting, Tally, Totals, add_to};
use crate::world::Timings;

/// Rounds of the stride that is at this position in the program.
type Strides = (usize, Rounds);

/// What a row of statistics is made from.
pub struct Row {
    /// The number of ticks completed.
    pub tick: u64,
    pub census: Totals,
    /// Since the row before, or else since the call began.
    pub events: Totals,
}

impl GpuWorld {
    /// Plans some ticks: first a short stride for any remainder, and then the longest strides. Updates `is_flipped` to
    /// match.
    fn plan(&self, ticks: Range<u64>, counting: Counting, is_flipped: &mut bool) -> Vec<Strides> {
        let (all, longest) = (ticks.end - ticks.start, self.program.strides.len() as u64);
        let odd = all % longest;
        let mut planned = Vec::new();
        for (first_tick, ticks_each, count) in [(ticks.start, odd, 1), (ticks.start + odd, longest, all / longest)] {
            if ticks_each * count != 0 {
                let first_phase = usize::from(*is_flipped);
                planned.push((
                    ticks_each as usize - 1,
                    Rounds { seed: self.seed, first_tick, ticks_each, count, counting, first_phase },
                ));
                *is_flipped ^= self.program.alternating.is_some() && count % 2 == 1;
            }
        }
        planned
    }

    /// Takes in what some more rounds have counted.
    fn add_events(&self, events: &mut Totals, rounds: Rounds, bands: &[Tallies]) {
        if rounds.counting == Counting::LastTick {
            events.clear();
        }
        add_to(events, &combined(bands, std::iter::repeat_n(Tally::Sum, self.model.about().events)));
    }

    /// Runs at least one tick, and returns the events of those that are counted.
    pub(super) fn run_ticks(
        &mut self,
        ticks: Range<u64>,
        counting: Counting,
        timings: Option<&mut Timings>,
    ) -> Result<Totals> {
        let Some(slot) = &self.slot else {
            return self.advance_alone(ticks, counting, &[], timings).map(|(_, events)| events);
        };
        let (mut is_flipped, mut events) = (self.is_flipped, Totals::new());
        for (stride, rounds) in self.plan(ticks, counting, &mut is_flipped) {
            let done = slot.together(BatchRequest::new(&self.program.strides[stride], Purpose::Ticks, rounds, []))?;
            self.commands += done.asked;
            self.add_events(&mut events, rounds, &done.tallies());
        }
        self.is_flipped = is_flipped;
        Ok(events)
    }

    /// How many rows [`Self::advance_alone`] can take in one call. None in a batch or in a partition of a shared world,
    /// whose censuses are taken together with others, nor where a census may fault or takes several passes.
    pub fn most_rows(&self) -> usize {
        let is_alone = self.slot.is_none() && self.storage.seam_exchange.is_none();
        let is_plain = self.program.report.is_none() && self.program.census.len() == 1;
        // The ticks after the last row need room too.
        if is_alone && is_plain { self.storage.most_segments() / SEGMENTS_IN_A_ROW - 1 } else { 0 }
    }

    /// Runs at least one tick of a world that is in no batch. `due` are later ticks in rising order. Returns a row for
    /// each, and the events that were counted after the last row.
    pub fn advance_alone(
        &mut self,
        ticks: Range<u64>,
        counting: Counting,
        due: &[u64],
        timings: Option<&mut Timings>,
    ) -> Result<(Vec<Row>, Totals)> {
        let seen = if due.is_empty() { Vec::new() } else { self.seen()? };
        let census = (!due.is_empty()).then(|| self.census_round(self.program.census[0], &seen)).transpose()?;

        // A segment with no stride is a census.
        let mut planned: Vec<(Option<usize>, Rounds)> = Vec::new();
        let (mut start, mut is_flipped) = (ticks.start, self.is_flipped);
        for (end, is_row) in due.iter().map(|tick| (*tick, true)).chain([(ticks.end, false)]) {
            for (stride, rounds) in self.plan(start..end, counting, &mut is_flipped) {
                self.bind_stride(stride)?;
                planned.push((Some(stride), rounds));
            }
            planned.extend(is_row.then(|| (None, Rounds::once(self.seed, end, is_flipped.into()))));
            start = end;
        }
        let round = |stride: Option<usize>| stride.map_or(census.as_ref(), |stride| self.strides[stride].as_ref());
        let segments: Vec<_> = planned.iter().filter_map(|(stride, rounds)| Some((round(*stride)?, *rounds))).collect();
        let tallies = self.stepper.run(&self.storage, &segments, &mut self.commands, timings)?;
        self.is_flipped = is_flipped;

        let (mut rows, mut events) = (Vec::new(), Totals::new());
        for ((stride, rounds), bands) in planned.iter().zip(tallies) {
            if stride.is_some() {
                self.add_events(&mut events, *rounds, &bands);
            } else {
                rows.push(Row {
                    tick: rounds.first_tick,
                    census: self.census_totals(0, &bands),
                    events: std::mem::take(&mut events),
                });
            }
        }
        Ok((rows, events))
    }

    fn bind_stride(&mut self, stride: usize) -> Result<()> {
        if self.strides[stride].is_none() {
            let (storage, steps) = (&*self.storage, &self.program.strides[stride]);
            let phase = |flipped| {
                Binder { storage, purpose: Purpose::Ticks, extras: &[], flipped, stack: None }.commands(steps)
            };
            self.strides[stride] = Some(Round::new(storage.ways_round().map(phase).collect::<Result<_>>()?));
        }
        Ok(())
    }
}
