//! A running world.

use super::{Backend, Canvas, Cells, Counts, Engine, Options, Place, Scenario, Setup, Statistics, memory};
use crate::error::refuse;
use crate::world::{Digest, Rect, Shading, Timings, View};
use crate::{Error, Result, text};

/// What a world has been through, besides what its cells show.
#[derive(Clone, Debug, PartialEq)]
pub struct History {
    pub tick: u64,
    /// The model's counts for the last tick.
    pub events: Counts,
    /// Cells that brushes have added.
    pub added: u64,
    /// Whether running the scenario up to `tick` gives this world: it was never edited or forked.
    pub replayable: bool,
}

/// A world of any model on any backend.
pub struct Simulation {
    scenario: Scenario,
    place: Place,
    engine: Box<dyn Engine>,
    pub(crate) history: History,
    /// Kept until the world changes, as tables, plots and colours all ask for it.
    census: Option<Counts>,
    /// How many ticks [`Self::advance_while`] runs between questions.
    slice: u64,
    warnings: Vec<String>,
    _claim: memory::Claim,
}

impl Simulation {
    /// Ticks stop here so that R and JSON keep every digit of them.
    pub(crate) const LAST_TICK: u64 = 1 << 53;
    /// The ticks for which a start on an endless plane gets room, where nobody has said how long it will run.
    const DEFAULT_HORIZON: u64 = 1200;

    /// Builds the scenario's world at its first tick, drawing a seed if it has none.
    pub fn new(scenario: &Scenario, options: &Options) -> Result<Self> {
        scenario.check()?;
        Self::build(scenario, options, options.place()?, None)
    }

    /// Runs up to tick `end` in slices short enough to stay responsive, for as long as `carry_on` says so.
    pub(crate) fn advance_while(&mut self, end: u64, mut carry_on: impl FnMut(&Self) -> bool) -> Result<()> {
        const SLICE_SECONDS: f64 = 0.1;
        while self.tick() < end && carry_on(self) {
            let (ticks, started) = (self.slice.min(end - self.tick()), std::time::Instant::now());
            self.advance(ticks)?;
            let fitting = ticks as f64 * SLICE_SECONDS / started.elapsed().as_secs_f64();
            self.slice = (fitting as u64).clamp(1, self.slice.saturating_mul(8));
        }
        Ok(())
    }

    /// With a `history`, the world starts empty, to be filled by [`Self::write_chunk`].
    pub(crate) fn build(
        scenario: &Scenario,
        options: &Options,
        place: Place,
        history: Option<History>,
    ) -> Result<Self> {
        scenario.check()?;
        let mut doubts = Vec::new();
        let place = place.vetted(scenario.model, options, |doubt| doubts.push(doubt))?;
        let mut world = Self::assemble(scenario, options, place, history)?;
        world.warnings.splice(..0, doubts);
        Ok(world)
    }

    /// As [`Self::build`], but trusts the scenario and the place.
    pub(super) fn assemble(
        scenario: &Scenario,
        options: &Options,
        place: Place,
        history: Option<History>,
    ) -> Result<Self> {
        let scenario = &scenario.sized_for(Self::DEFAULT_HORIZON)?;
        let needed = scenario.check_fits(&place, options.band_rows)?;
        let seed = scenario.seed.unwrap_or_else(Scenario::random_seed);
        let Options { band_rows, portable, .. } = *options;
        let (grid, parameters, populate) = (scenario.grid, &scenario.parameters, history.is_none());
        let (sender, warnings) = std::sync::mpsc::channel();
        let warn = &|warning| drop(sender.send(warning));
        let setup = Setup { grid, seed, parameters, place: &place, band_rows, portable, populate, warn };
        let engine = place.install(|| scenario.model.engine(&setup)).map_err(|error| match error {
            Error::TooLarge(cause) => scenario.too_large(needed, &cause),
            other => other,
        })?;
        let events = vec![0; scenario.model.about().events];
        let history = history.unwrap_or(History { tick: scenario.first_tick(), events, added: 0, replayable: true });
        Ok(Self {
            scenario: scenario.clone().with_seed(seed),
            _claim: memory::Claim::new(needed),
            place,
            engine,
            history,
            census: None,
            slice: 1,
            warnings: warnings.try_iter().collect(),
        })
    }

    /// The scenario, with the seed in use and the parameters as they are now.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The seed, whether it was given or drawn.
    pub fn seed(&self) -> u64 {
        self.scenario.seed.unwrap_or_default()
    }

    /// What was odd about the start, such as a faction whose home is in water, or a card that failed its check.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The number of ticks completed.
    pub fn tick(&self) -> u64 {
        self.history.tick
    }

    /// The backend in use, which is never [`Backend::Auto`].
    pub fn backend(&self) -> Backend {
        self.place.backend()
    }

    /// The name of the adapter, or the number of CPU threads.
    pub fn device(&self) -> String {
        self.place.device_name()
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.engine.bytes()
    }

    pub(crate) fn band_count(&self) -> usize {
        self.engine.band_count()
    }

    fn with_engine<T: Send>(&mut self, work: impl FnOnce(&mut dyn Engine) -> T + Send) -> T {
        let engine = &mut *self.engine;
        self.place.install(|| work(engine))
    }

    /// Runs `ticks` more ticks, and returns when they are done. Many in one call run faster than one by one.
    pub fn advance(&mut self, ticks: u64) -> Result<()> {
        self.advance_timed(ticks, None)
    }

    pub(crate) fn advance_timed(&mut self, ticks: u64, timings: Option<&mut Timings>) -> Result<()> {
        let (start, end) = (self.tick(), self.tick_after(ticks)?);
        if ticks > 0 {
            self.census = None;
            self.history.events = self.with_engine(|engine| engine.advance(start..end, timings))?;
            self.history.tick = end;
        }
        Ok(())
    }

    pub(crate) fn tick_after(&self, ticks: u64) -> Result<u64> {
        match self.tick().checked_add(ticks) {
            Some(end) if end <= Self::LAST_TICK => Ok(end),
            _ => refuse!("a run cannot go past tick {}", text::grouped(Self::LAST_TICK)),
        }
    }

    /// Changes a parameter for the ticks to come. Those that only shape the start are refused.
    pub fn set(&mut self, parameter: &str, value: impl ToString) -> Result<()> {
        self.adopt(&self.scenario.clone().with(parameter, value)?)
    }

    /// Takes on a scenario that differs from the present one only in live parameters.
    pub(crate) fn adopt(&mut self, wanted: &Scenario) -> Result<()> {
        let changed = self.scenario.forked(wanted)?;
        if changed.parameters != self.scenario.parameters {
            self.with_engine(|engine| engine.set_parameters(&changed.parameters))?;
            self.scenario = changed;
            self.history.replayable &= self.tick() == self.scenario.first_tick();
        }
        Ok(())
    }

    /// The model's figures for the world as it is now. Counts of events cover the last tick.
    pub fn statistics(&mut self) -> Result<Statistics> {
        let census = match self.census.take() {
            Some(census) => census,
            None => self.with_engine(|engine| engine.census())?,
        };
        let census = self.census.insert(census);
        Ok(self.scenario.model.statistics(&self.scenario.parameters, census, &self.history.events))
    }

    /// A fingerprint of all cells, computed where they live and equal on every backend.
    pub fn digest(&mut self) -> Result<Digest> {
        Ok(self.with_engine(|engine| engine.digest())?.finish(self.scenario.size()))
    }

    /// Shows `visit` the sites of `rect`, in row order and a few megabytes at a time.
    pub fn read(&mut self, rect: Rect, mut visit: impl FnMut(&Cells) -> Result<()>) -> Result<()> {
        self.scenario.size().check_holds(rect)?;
        Cells::chunks(self.scenario.model, rect).try_for_each(|chunk| visit(&self.read_chunk(chunk)?))
    }

    /// As [`Self::read`], but keeps what `change` does to each piece.
    pub fn edit(&mut self, rect: Rect, mut change: impl FnMut(&mut Cells) -> Result<()>) -> Result<()> {
        self.scenario.size().check_holds(rect)?;
        for chunk in Cells::chunks(self.scenario.model, rect) {
            let before = self.read_chunk(chunk)?;
            let mut after = before.clone();
            change(&mut after)?;
            if (after.rect(), after.bytes.len()) != (chunk, before.bytes.len()) {
                refuse!("an edit of the rectangle {chunk} was replaced by other cells");
            }
            if after.bytes != before.bytes {
                self.write_chunk(&after)?;
                self.history.replayable = false;
            }
        }
        Ok(())
    }

    pub(crate) fn atlas(&mut self) -> Result<super::Atlas> {
        self.with_engine(|engine| engine.atlas())
    }

    /// Marks are no part of the state, so this changes nothing that can be seen.
    pub(crate) fn trace(&mut self, chunk: Rect) -> Result<Vec<super::Mark>> {
        self.with_engine(|engine| engine.trace(chunk))
    }

    /// Empties every site.
    pub(crate) fn clear(&mut self) -> Result<()> {
        self.census = None;
        self.history.replayable = false;
        self.with_engine(|engine| engine.clear())
    }

    pub(crate) fn read_chunk(&mut self, chunk: Rect) -> Result<Cells> {
        let mut cells = Cells::empty(self.scenario.model, chunk);
        self.with_engine(|engine| engine.read(chunk, &mut cells.bytes))?;
        Ok(cells)
    }

    pub(crate) fn write_chunk(&mut self, cells: &Cells) -> Result<()> {
        cells.check()?;
        self.census = None;
        self.with_engine(|engine| engine.write(cells.rect(), &cells.bytes))
    }

    /// The colours of the model's `mode`th way of colouring, for the world as it is now.
    pub(crate) fn shading(&mut self, mode: usize) -> Result<Shading> {
        self.scenario.model.shading(mode, self)
    }

    pub(crate) fn paint(&mut self, view: View, shading: &Shading) -> Result<Canvas> {
        let texels = self.with_engine(|engine| engine.paint(view, shading))?;
        Ok(Canvas { world: self.scenario.size(), view, texels })
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {} at tick {} on {}", self.scenario.model(), self.scenario.size(), self.tick(), self.device())
    }
}

impl Scenario {
    pub(crate) fn check(&self) -> Result<()> {
        self.model.check(self.sized_for(0)?.size(), &self.parameters).map_err(|error| {
            let origin = self.origins.iter().find(|(subject, _)| error.to_string().contains(subject));
            origin
                .map_or_else(|| Error::Input(error.to_string()), |(_, place)| Error::Input(format!("{place}: {error}")))
        })
    }

    /// The memory that this world takes in `place`.
    pub(crate) fn bytes(&self, place: &Place, band_rows: Option<u32>) -> u64 {
        let Place::Gpu(gpu) = place else { return self.model.host_bytes(self.size(), place) };
        let layout = self.model.layout(self.size());
        layout.bytes(layout.bands(gpu, self.size(), band_rows))
    }

    /// Refuses what is sure not to fit, before anything is allocated. A card's free memory cannot be asked for,
    /// so a world too large for it is only found out by allocating.
    pub(crate) fn check_fits(&self, place: &Place, band_rows: Option<u32>) -> Result<u64> {
        let (needed, most_sites) = (self.bytes(place, band_rows), self.model.about().most_sites);
        // Asking the system takes longer than running a tiny world.
        let available = if needed > 16 << 20 && place.uses_host_memory() { memory::available() } else { u64::MAX };
        if needed > available {
            return Err(self.too_large(needed, &format!("only {} is available", text::bytes(available))));
        }
        if self.size().area() > most_sites {
            return Err(self.too_large(needed, &format!("the model takes at most {} sites", text::grouped(most_sites))));
        }
        Ok(needed)
    }

    fn too_large(&self, needed: u64, cause: &str) -> Error {
        let (size, model, needed) = (self.size(), self.model(), text::bytes(needed));
        let why = self
            .horizon
            .map(|_| ". That size leaves room for every tick; --size sets a smaller one")
            .unwrap_or_default();
        Error::TooLarge(format!("a {size} {model} world needs {needed} of memory, and {cause}{why}"))
    }
}
