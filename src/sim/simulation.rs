//! A running world, for callers that can wait.

use std::num::NonZeroU64;

use bytemuck::Pod;
use web_time::Instant;

use super::first_use::Choice;
use super::state::State;
use super::{Change, Counts, History};
use crate::exec::team::Team;
use crate::exec::{Backend, Canvas, Commands, Executor, Options, Processor, Slice};
use crate::machine::tasks::block_on;
use crate::model::{Call, Cells, Scenario, Statistics, Surroundings};
use crate::world::{Digest, Rect, Shading, Site, Timings, View};
use crate::{Error, Result};

/// How far a long call has got, in ticks or in runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// How many are finished.
    pub done: u64,
    /// How many there are.
    pub all: u64,
}

/// A world of any model on any backend.
pub struct Simulation {
    state: State,
    slice: Slice,
    /// As [`Choice::why`].
    pub(crate) why_this_backend: Option<String>,
}

impl Simulation {
    pub(crate) const LAST_TICK: u64 = State::LAST_TICK;

    /// Builds the scenario's world at its first tick, drawing a seed if it has none.
    ///
    /// # Errors
    /// If its parameters do not go together, it does not fit, or the GPU that was asked for cannot be used.
    pub fn new(scenario: &Scenario, options: &Options) -> Result<Self> {
        scenario.check().and_then(|()| Self::build(scenario, options, options.processor()?, None)).map_err(Error::plain)
    }

    /// With a `history`, the world starts empty, to be filled by [`Self::write_chunk`].
    pub(crate) fn build(
        scenario: &Scenario,
        options: &Options,
        processor: Processor,
        history: Option<History>,
    ) -> Result<Self> {
        history.as_ref().map_or_else(|| scenario.check(), |history| scenario.check_from(history.tick))?;
        let mut doubts = Vec::new();
        let Choice { processor, why } =
            processor.chosen(&scenario.as_started()?, 1, options, |doubt| doubts.push(doubt))?;
        let mut state = block_on(State::new(scenario, options, processor, history))?;
        state.warnings.splice(..0, doubts);
        Ok(Self { state, slice: Slice::FIRST, why_this_backend: why })
    }

    /// The scenario, with the seed in use and the parameters as they are now.
    pub fn scenario(&self) -> &Scenario {
        &self.state.scenario
    }

    /// The seed, whether it was given or drawn.
    pub fn seed(&self) -> u64 {
        self.scenario().seed.unwrap_or_default()
    }

    /// What was odd about the start, such as a card that failed its check.
    pub fn warnings(&self) -> &[String] {
        &self.state.warnings
    }

    /// The number of ticks completed.
    pub fn tick(&self) -> u64 {
        self.state.history.tick
    }

    /// The backend in use, which is never [`Backend::Auto`].
    pub fn backend(&self) -> Backend {
        self.state.processor.backend()
    }

    /// The name of the adapter, or the number of CPU threads; or of each, for a shared world.
    pub fn device(&self) -> String {
        self.state.processor.device_name()
    }

    /// Runs `ticks` more ticks with their events, and returns when they are done. Many in one call run faster than one
    /// by one.
    ///
    /// # Errors
    /// If the device fails, the run would pass tick 2⁵³, or events set values that do not go together.
    pub fn advance(&mut self, ticks: u64) -> Result<()> {
        self.advance_timed(ticks, None).map_err(Error::plain)
    }

    /// As [`Self::advance`], but asks `carry_on` about ten times a second.
    ///
    /// # Errors
    /// Also [`Error::Cancelled`] if that says no. The world is then whole, at an earlier tick.
    pub fn advance_watched(&mut self, ticks: u64, mut carry_on: impl FnMut(Progress) -> bool) -> Result<()> {
        let start = self.tick();
        let end = self.tick_after(ticks)?;
        self.advance_while(end, |world| carry_on(Progress { done: world.tick() - start, all: ticks }))?;
        if self.tick() == end { Ok(()) } else { Err(Error::Cancelled) }
    }

    /// Runs up to tick `end` in slices short enough to stay responsive, for as long as `carry_on` says so.
    pub(crate) fn advance_while(&mut self, end: u64, mut carry_on: impl FnMut(&Self) -> bool) -> Result<()> {
        while self.tick() < end && carry_on(self) {
            self.advance_slice(end, None)?;
        }
        Ok(())
    }

    /// One such slice. With `every`, it returns rows as [`State::advance_with_rows`] does.
    pub(crate) fn advance_slice(&mut self, end: u64, every: Option<NonZeroU64>) -> Result<Vec<(u64, Statistics)>> {
        let (start, started) = (self.tick(), Instant::now());
        let ticks = self.state.executor.common_slice().unwrap_or(self.slice).ticks.min(end - start);
        let rows = self.advance_with_rows(ticks, every).map_err(Error::plain)?;
        self.slice.learn(self.tick() - start, started.elapsed());
        Ok(rows)
    }

    /// Changes a parameter for the ticks to come.
    ///
    /// # Errors
    /// For an unknown name, a bad value, or a parameter that only shapes the start.
    pub fn set(&mut self, parameter: &str, value: impl ToString) -> Result<()> {
        self.adopt(&self.scenario().clone().with(parameter, value)?).map_err(Error::plain)
    }

    /// Keeps the cells and the tick, and takes every later draw from `seed`.
    ///
    /// # Errors
    /// If the device fails.
    pub fn reseed(&mut self, seed: u64) -> Result<()> {
        self.adopt(&self.scenario().clone().with_seed(seed)).map_err(Error::plain)
    }

    /// The model's figures for the world as it is now. Counts of events cover the last tick, while those in a table's
    /// row cover all ticks since the row before.
    ///
    /// # Errors
    /// If the device fails.
    pub fn statistics(&mut self) -> Result<Statistics> {
        block_on(self.state.statistics())
    }

    /// A fingerprint of all cells, computed where they live and equal on every backend.
    ///
    /// # Errors
    /// If the device fails.
    pub fn digest(&mut self) -> Result<Digest> {
        block_on(self.state.digest())
    }

    /// Shows `visit` the sites of `rect`, in row order and a few megabytes at a time.
    ///
    /// # Errors
    /// If `rect` reaches outside the world, or `visit` or the device fails.
    pub fn read(&mut self, rect: Rect, mut visit: impl FnMut(&Cells) -> Result<()>) -> Result<()> {
        self.scenario().size().check_holds(rect)?;
        Cells::chunks(self.scenario().model, rect).try_for_each(|chunk| visit(&self.read_chunk(chunk)?))
    }

    /// As [`Self::read`], but keeps what `change` does to each piece.
    ///
    /// # Errors
    /// Also for a cell that the model cannot hold.
    pub fn edit(&mut self, rect: Rect, change: impl FnMut(&mut Cells) -> Result<()>) -> Result<()> {
        block_on(self.state.edit(rect, change))
    }

    /// Lets `change` at the record of each site that `mask` marks. It has a byte for each site, in row order.
    pub(crate) fn edit_where(&mut self, mask: &[u8], change: impl Fn(&mut [u8])) -> Result<()> {
        let size = self.scenario().size();
        for chunk in Cells::chunks(self.scenario().model, size.rect()) {
            let marks = &mask[size.index(Site::new(chunk.x, chunk.y))..][..chunk.area() as usize];
            if !Cells::is_empty_record(marks) {
                self.edit(chunk, |cells| {
                    cells.records_mut().zip(marks).filter(|(_, mark)| **mark != 0).for_each(|(it, _)| change(it));
                    Ok(())
                })?;
            }
        }
        Ok(())
    }

    /// Another world with the same cells and the same history, on the same processor.
    pub(crate) fn copy(&mut self, options: &Options) -> Result<Self> {
        let mut copy =
            Self::build(self.scenario(), options, self.state.processor.clone(), Some(self.history().clone()))?;
        self.read(self.scenario().size().rect(), |cells| copy.write_chunk(cells)).map(|()| copy)
    }
}

/// Each of these is described where it is done, in [`State`].
impl Simulation {
    pub(crate) fn history(&self) -> &History {
        &self.state.history
    }

    pub(crate) fn history_mut(&mut self) -> &mut History {
        &mut self.state.history
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.state.executor.bytes()
    }

    pub(crate) fn band_count(&self) -> usize {
        self.state.executor.band_count()
    }

    pub(crate) fn commands(&self) -> Option<Commands> {
        self.state.executor.commands()
    }

    /// For a world that several devices or ranks share.
    pub(crate) fn team(&mut self) -> Option<&mut Team> {
        if let Executor::Team(team) = &mut self.state.executor { Some(team) } else { None }
    }

    pub(crate) fn tick_after(&self, ticks: u64) -> Result<u64> {
        self.state.tick_after(ticks)
    }

    pub(crate) fn advance_with_rows(
        &mut self,
        ticks: u64,
        every: Option<NonZeroU64>,
    ) -> Result<Vec<(u64, Statistics)>> {
        block_on(self.state.advance_with_rows(ticks, every, None))
    }

    pub(crate) fn counts(&self) -> Option<&Counts> {
        self.state.counts.as_ref()
    }

    pub(crate) fn set_counts(&mut self, counts: Option<Counts>) {
        self.state.counts = counts;
    }

    pub(crate) fn take_counts(&mut self) {
        self.state.take_counts();
    }

    pub(crate) fn row(&mut self) -> Result<Statistics> {
        block_on(self.state.row())
    }

    pub(crate) fn advance_timed(&mut self, ticks: u64, timings: Option<&mut Timings>) -> Result<()> {
        block_on(self.state.advance(ticks, timings))
    }

    pub(crate) fn adopt(&mut self, wanted: &Scenario) -> Result<()> {
        block_on(self.state.adopt(wanted))
    }

    pub(crate) fn read_chunk(&mut self, chunk: Rect) -> Result<Cells> {
        block_on(self.state.read_chunk(chunk))
    }

    pub(crate) fn write_chunk(&mut self, cells: &Cells) -> Result<()> {
        block_on(self.state.write_chunk(cells))
    }

    pub(crate) fn sample(&mut self, site: Site) -> Result<Vec<u8>> {
        Ok(self.read_chunk(site.into())?.bytes)
    }

    pub(crate) fn surroundings(&mut self, site: Site) -> Result<Surroundings> {
        block_on(self.state.surroundings(site))
    }

    pub(crate) fn change(&mut self, change: &Change) -> Result<()> {
        block_on(self.state.change(change))
    }

    #[cfg(test)]
    pub(crate) fn clear(&mut self) -> Result<()> {
        block_on(self.state.clear())
    }

    pub(crate) fn probe<T: Pod>(&mut self, call: &Call) -> Result<Vec<T>> {
        block_on(self.state.probe(call))
    }

    pub(crate) fn shading(&mut self, mode: usize) -> Result<Shading> {
        block_on(self.state.shading(mode))
    }

    pub(crate) fn paint(&mut self, view: View, shading: &Shading) -> Result<Canvas> {
        block_on(self.state.paint(view, shading))
    }

    /// A view's texels, on the host.
    pub(crate) fn texels(&mut self, view: View, mode: usize) -> Result<Vec<u32>> {
        let shading = self.shading(mode)?;
        block_on(self.paint(view, &shading)?.into_host())
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {} at tick {} on {}", self.scenario().model(), self.scenario().size(), self.tick(), self.device())
    }
}
