//! A world and what it has been through. Nothing here blocks; [`Simulation`](super::Simulation) waits for it.

use bytemuck::Pod;

use super::{Counts, History, packing};
use crate::error::refuse;
use crate::exec::{Canvas, Executor, Options, Processor};
use crate::machine::{memory, tasks};
use crate::model::{Call, Cells, Dab, Sample, Scenario, Setup, Statistics, Stroke, Surroundings, Totals};
use crate::world::{Digest, Direction, Rect, Shading, Site, Slab, View};
use crate::{Error, Result, text};

pub struct State {
    /// With its seed, and its parameters as they are now.
    pub scenario: Scenario,
    pub processor: Processor,
    pub executor: Executor,
    pub history: History,
    pub warnings: Vec<String>,
    /// Set while a table is kept of it. Otherwise only the last tick of a call has its events counted.
    pub counts: Option<Counts>,
    /// Kept until the world changes, as tables, plots and colours all ask for it.
    pub(super) census: Option<Totals>,
    _claim: memory::Claim,
}

impl State {
    /// Ticks stop here so that R and JSON keep every digit of them.
    pub const LAST_TICK: u64 = 1 << 53;
    /// The ticks for which a start on an endless plane gets room, where nobody has said how long it will run.
    const DEFAULT_HORIZON: u64 = 1200;

    /// With a `history`, the world starts empty, to be filled by [`Self::write_chunk`].
    pub async fn new(
        scenario: &Scenario,
        options: &Options,
        processor: Processor,
        history: Option<History>,
    ) -> Result<Self> {
        let scenario = &scenario.as_started()?;
        let needed = scenario.check_fits(&processor, options.band_rows)?;
        let seed = scenario.seed.unwrap_or_else(Scenario::random_seed);
        let (sender, warnings) = std::sync::mpsc::channel();
        let setup = Setup {
            portable: options.portable,
            populate: history.is_none(),
            warn: &|warning| drop(sender.send(warning)),
            ..Setup::whole(scenario, seed, options.band_rows)
        };
        let executor = Executor::new(scenario.model, &setup, &processor).await.map_err(|error| match error {
            Error::TooLarge(cause) if matches!(processor, Processor::Crew(_)) => {
                scenario.too_large(needed, &format!("there is too little for {cause}"))
            }
            Error::TooLarge(cause) => scenario.too_large(needed, &cause),
            other => other,
        })?;
        let scenario = scenario.clone().with_seed(seed);
        let mut this = Self {
            processor,
            executor,
            warnings: scenario.doubts().into_iter().chain(warnings.try_iter()).collect(),
            history: history.unwrap_or_else(|| History::new(&scenario)),
            scenario,
            counts: None,
            census: None,
            _claim: memory::Claim::new(needed),
        };
        this.adapt(None).await?;
        Ok(this)
    }

    pub fn tick_after(&self, ticks: u64) -> Result<u64> {
        match self.history.tick.checked_add(ticks) {
            Some(end) if end <= Self::LAST_TICK => Ok(end),
            _ => refuse!("a run cannot go past tick {}", text::grouped(Self::LAST_TICK)),
        }
    }

    pub(super) async fn census(&mut self) -> Result<Totals> {
        let census = match self.census.take() {
            Some(census) => census,
            None => self.executor.census().await?.totals,
        };
        Ok(self.census.insert(census).clone())
    }

    pub async fn statistics(&mut self) -> Result<Statistics> {
        let census = self.census().await?;
        Ok(self.scenario.model.statistics(&self.scenario, &census, &self.history.events))
    }

    pub async fn digest(&mut self) -> Result<Digest> {
        Ok(self.executor.digest().await?.finish(self.scenario.size()))
    }

    pub async fn read_chunk(&mut self, chunk: Rect) -> Result<Cells> {
        self.scenario.size().check_holds(chunk)?;
        let mut cells = Cells::empty(self.scenario.model, chunk);
        packing::read(&mut self.executor, self.scenario.about().packing, &mut cells).await?;
        Ok(cells)
    }

    pub async fn write_chunk(&mut self, cells: &Cells) -> Result<()> {
        cells.check()?;
        self.census = None;
        packing::write(&mut self.executor, self.scenario.about().packing, cells).await
    }

    pub async fn edit(&mut self, rect: Rect, mut change: impl FnMut(&mut Cells) -> Result<()>) -> Result<()> {
        self.scenario.size().check_holds(rect)?;
        for chunk in Cells::chunks(self.scenario.model, rect) {
            tasks::breathe();
            let before = self.read_chunk(chunk).await?;
            let mut after = before.clone();
            change(&mut after)?;
            if (after.rect(), after.bytes.len()) != (chunk, before.bytes.len()) {
                refuse!("an edit of the rectangle {chunk} was replaced by other cells");
            }
            if after.bytes != before.bytes {
                self.write_chunk(&after).await?;
                self.history.branch = self.history.branch.edited(self.history.tick, &after);
            }
        }
        Ok(())
    }

    pub async fn apply(&mut self, stroke: &Stroke) -> Result<()> {
        let scenario = self.scenario.clone();
        let about = scenario.about();
        let is_foreign = |sample: &Sample| sample.record.len() != about.record_bytes;
        if stroke.brush >= scenario.brushes().len() || stroke.sample.as_ref().is_some_and(is_foreign) {
            refuse!("that brush belongs to another world");
        }
        stroke.check()?;
        if let Some(reshaped) = about.tools.reshape(stroke, &scenario)? {
            return self.adopt(&reshaped).await;
        }
        let mut dab = Dab {
            stroke,
            size: scenario.size(),
            seed: scenario.seed.unwrap_or_default(),
            tick: self.history.tick,
            parameters: &scenario.parameters,
            added: self.history.added,
            species: self.history.species.clone(),
        };
        for patch in stroke.patches(scenario.size()) {
            let outcome = self.edit(patch, |cells| about.tools.dab(&mut dab, cells)).await;
            (self.history.added, self.history.species) = (dab.added, dab.species.clone());
            outcome?;
        }
        Ok(())
    }

    /// Puts a named or pasted pattern on the world, with its middle at `site`.
    pub async fn stamp(&mut self, pattern: &str, site: Site) -> Result<()> {
        let Some(stamps) = self.scenario.about().stamps else {
            refuse!("patterns cannot be pasted into a {} world", self.scenario.model())
        };
        self.scenario.size().check_holds(site.into())?;
        for edit in stamps.edits(pattern, site, self.scenario.grid)? {
            let change = |cells: &mut Cells| {
                (edit.change)(cells);
                Ok(())
            };
            self.edit(edit.rect, change).await?;
        }
        Ok(())
    }

    pub async fn clear(&mut self) -> Result<()> {
        self.census = None;
        self.history.branch = self.history.branch.turned(self.history.tick, b"cleared");
        self.executor.clear().await
    }

    pub async fn surroundings(&mut self, site: Site) -> Result<Surroundings> {
        let mut around =
            Surroundings { site, record: self.read_chunk(site.into()).await?.bytes, neighbours: Default::default() };
        for (direction, record) in Direction::ALL.into_iter().zip(&mut around.neighbours) {
            if let Some(neighbour) = self.scenario.grid.neighbour(site, direction) {
                *record = Some(self.read_chunk(neighbour.into()).await?.bytes);
            }
        }
        Ok(around)
    }

    /// Whatever the probe changes, the census is kept.
    pub async fn probe<T: Pod>(&mut self, call: &Call) -> Result<Vec<T>> {
        let mut answer: Vec<T> = bytemuck::zeroed_vec(call.probe.answer.bytes(call.rect) / size_of::<T>());
        self.executor.probe(call, bytemuck::cast_slice_mut(&mut answer)).await?;
        Ok(answer)
    }

    pub async fn shading(&mut self, mode: usize) -> Result<Shading> {
        let looks = self.scenario.about().looks;
        let statistics = if looks.needs_statistics(mode as u32) { Some(self.statistics().await?) } else { None };
        Ok(looks.shading(mode as u32, &self.scenario.parameters, statistics.as_ref()))
    }

    pub async fn paint(&mut self, view: View, shading: &Shading) -> Result<Canvas> {
        Ok(Canvas { world: self.scenario.size(), view, texels: self.executor.paint(view, shading).await? })
    }
}

impl Scenario {
    /// With the size that a world of it gets.
    pub(crate) fn as_started(&self) -> Result<Self> {
        self.sized_for(State::DEFAULT_HORIZON)
    }

    /// The memory that this world takes on `processor`.
    pub(crate) fn bytes(&self, processor: &Processor, band_rows: Option<u32>) -> Result<u64> {
        processor.bytes(self, Slab::whole(self.size()), band_rows)
    }

    /// Refuses what is sure not to fit, before anything is allocated. A card's free memory cannot be asked for,
    /// so a world too large for it is only found out by allocating.
    pub(crate) fn check_fits(&self, processor: &Processor, band_rows: Option<u32>) -> Result<u64> {
        let needed = self.bytes(processor, band_rows)?;
        let most_sites = self.about().most_sites;
        if let Some(available) = memory::short_of(if processor.uses_host_memory() { needed } else { 0 }) {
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
