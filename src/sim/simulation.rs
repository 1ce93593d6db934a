//! A running world: what it holds, and the questions that it answers.

use std::any::Any;

use bytemuck::Pod;

use super::counts::Counts;
use super::history::History;
use super::packing;
use crate::exec::distributed::DistributedExecutor;
use crate::exec::gpu::GpuWorld;
use crate::exec::{self, Backend, Canvas, Options, Processor, Slice, Texels};
use crate::machine::{memory, tasks};
use crate::model::{About, Call, Cells, Executor, Fault, Scenario, Setup, Statistics, Surroundings, Totals, Usage};
use crate::world::{Digest, Direction, Partition, Rect, Shading, Site, View};
use crate::{Error, Result, text};

/// A world of any model on any backend.
pub struct Simulation {
    /// With its seed, and its parameters as they are now.
    pub(super) scenario: Scenario,
    pub(super) processor: Processor,
    pub(super) options: Options,
    pub(super) executor: Box<dyn Executor>,
    pub(super) history: History,
    pub(crate) warnings: Vec<String>,
    /// Set while a table is kept of the world. Otherwise only the last tick of a call has its events counted.
    pub(crate) counts: Option<Counts>,
    /// Cached until the world changes, since tables, plots and colours all ask for it.
    pub(super) census: Option<Totals>,
    pub(super) slice: Slice,
    /// The colour modes that have faulted, each of which is told of once.
    faulted_modes: Vec<u32>,
    /// Warnings about those, until a front end takes them to show.
    pub(crate) color_faults: Vec<String>,
    /// If speed decided the backend, words that say so.
    pub(crate) why_this_backend: Option<String>,
    _claim: memory::Claim,
}

impl Simulation {
    /// As [`Self::build`], but trusting the scenario and the processor.
    pub(super) fn unchecked(
        scenario: &Scenario,
        options: &Options,
        processor: Processor,
        history: Option<History>,
    ) -> Result<Self> {
        let needed = scenario.check_fits(&processor, options.band_rows)?;
        let seed = scenario.seed.unwrap_or_else(Scenario::random_seed);
        let (sender, warnings) = std::sync::mpsc::channel();
        let setup = Setup {
            portable: options.portable,
            populate: history.is_none(),
            warn: &|warning| drop(sender.send(warning)),
            ..Setup::whole(scenario, seed, options.band_rows)
        };
        let executor = exec::start(scenario.model, &setup, &processor).map_err(|error| match error {
            Error::TooLarge(cause) if matches!(processor, Processor::Group(_)) => {
                scenario.too_large(needed, &format!("there is too little for {cause}"))
            }
            Error::TooLarge(cause) => scenario.too_large(needed, &cause.to_string()),
            other => other,
        })?;
        let (is_new, is_endless) = (history.is_none(), scenario.is_endless());
        let scenario = scenario.clone().with_seed(seed);
        let mut this = Self {
            processor,
            options: options.clone(),
            executor,
            warnings: scenario.find_warnings().into_iter().chain(warnings.try_iter()).collect(),
            history: history.unwrap_or_else(|| History::new(&scenario)),
            scenario,
            counts: None,
            slice: Slice::FIRST,
            faulted_modes: Vec::new(),
            color_faults: Vec::new(),
            why_this_backend: None,
            census: None,
            // The plane claims its own as it grows.
            _claim: memory::Claim::new(if is_endless { 0 } else { needed }),
        };
        this.check_for_fault()?;
        this.adapt(None)?;
        if is_new {
            this.release_first_genomes()?;
        }
        Ok(this)
    }

    /// The scenario, with the seed in use and the parameters as they are now.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The seed, whether it was given or drawn.
    pub fn seed(&self) -> u64 {
        self.scenario().seed.unwrap_or_default()
    }

    /// What the user should know, such as that a card failed its check, or that a picture cannot rebuild its world.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The number of ticks completed.
    pub fn tick(&self) -> u64 {
        self.history.tick
    }

    /// The backend in use, which is never [`Backend::Auto`].
    pub fn backend(&self) -> Backend {
        self.processor.backend()
    }

    /// The name of the adapter, or the number of CPU threads; or of each, for a shared world.
    pub fn device(&self) -> String {
        self.processor.device_name()
    }

    /// The model's figures for the world as it is now. Counts of events cover the last tick, while those in a table's
    /// row cover all ticks since the row before.
    ///
    /// # Errors
    /// If the device fails, or a model file's `measure` faults.
    pub fn statistics(&mut self) -> Result<Statistics> {
        let census = self.census()?;
        Ok(self.scenario.model.statistics(&self.scenario, &census, &self.history.events))
    }

    /// A fingerprint of all cells, computed where they live and equal on every backend.
    ///
    /// # Errors
    /// If the device fails.
    pub fn digest(&mut self) -> Result<Digest> {
        Ok(self.execute(|executor| executor.digest())?.finish(self.scenario.size()))
    }

    /// Shows `visit` the sites of `rect`, in row order and a few megabytes at a time. On the endless plane it is
    /// shown only the squares that have cells, in row order of their corners.
    ///
    /// # Errors
    /// If `rect` reaches outside the world, or `visit` or the device fails.
    pub fn read(&mut self, rect: Rect, mut visit: impl FnMut(&Cells) -> Result<()>) -> Result<()> {
        self.scenario().size().check_holds(rect)?;
        self.chunks(rect).into_iter().try_for_each(|chunk| visit(&self.read_chunk(chunk)?))
    }

    pub(crate) fn history(&self) -> &History {
        &self.history
    }

    pub(crate) fn usage(&self) -> Usage {
        self.executor.usage()
    }

    pub(super) fn execute<T: Send>(&mut self, call: impl FnOnce(&mut dyn Executor) -> T + Send) -> T {
        self.processor.execute(|| call(&mut *self.executor))
    }

    /// The first fault of whatever the executor did last.
    fn take_fault(&mut self) -> Result<Option<Fault>> {
        if self.scenario.about().can_fault() { self.execute(|executor| executor.take_fault()) } else { Ok(None) }
    }

    /// Fails if whatever the executor did last has faulted. After ticks, the world is then whole, as that tick began.
    pub(super) fn check_for_fault(&mut self) -> Result<()> {
        let Some((fault, code)) = self.take_fault()?.zip(self.scenario.about().code) else { return Ok(()) };
        self.history.tick = fault.tick;
        Err(code.explain(fault))
    }

    /// The executor, if the whole world is on one GPU.
    pub(super) fn on_gpu(&mut self) -> Option<&mut GpuWorld> {
        (&mut *self.executor as &mut dyn Any).downcast_mut()
    }

    /// The executor, if several devices or ranks share the world.
    pub(crate) fn distributed(&mut self) -> Option<&mut DistributedExecutor> {
        (&mut *self.executor as &mut dyn Any).downcast_mut()
    }

    pub(super) fn census(&mut self) -> Result<Totals> {
        let census = match self.census.take() {
            Some(census) => census,
            None => {
                self.executor.set_tick(self.history.tick);
                let census = self.execute(|executor| executor.census())?;
                self.check_for_fault().map(|()| census.totals)?
            }
        };
        Ok(self.census.insert(census).clone())
    }

    pub(crate) fn read_chunk(&mut self, chunk: Rect) -> Result<Cells> {
        self.scenario.size().check_holds(chunk)?;
        tasks::yield_now();
        let mut cells = Cells::empty(self.scenario.model, chunk);
        packing::read(&mut *self.executor, self.scenario.about().packing, &mut cells)?;
        Ok(cells)
    }

    /// Puts back cells that were saved. This is no change to the world, so its timeline does not hear of it.
    pub(crate) fn restore_chunk(&mut self, cells: &Cells) -> Result<()> {
        tasks::yield_now();
        cells.check()?;
        // Ticks may now take far longer than they did.
        (self.census, self.slice) = (None, Slice::FIRST);
        packing::write(&mut *self.executor, self.scenario.about().packing, cells)
    }

    pub(crate) fn surroundings(&mut self, site: Site) -> Result<Surroundings> {
        let mut around =
            Surroundings { site, record: self.read_chunk(site.into())?.bytes, neighbours: Default::default() };
        for (direction, record) in Direction::ALL.into_iter().zip(&mut around.neighbours) {
            if let Some(neighbour) = self.scenario.grid().neighbour(site, direction) {
                *record = Some(self.read_chunk(neighbour.into())?.bytes);
            }
        }
        Ok(around)
    }

    /// The census stays cached, so a caller whose probe changes cells must drop it.
    pub(crate) fn probe<T: Pod>(&mut self, call: &Call) -> Result<Vec<T>> {
        let mut answer: Vec<T> = bytemuck::zeroed_vec(call.probe.answer.bytes(call.rect) / size_of::<T>());
        let bytes = bytemuck::cast_slice_mut(&mut answer);
        self.execute(|executor| executor.probe(call, bytes))?;
        Ok(answer)
    }

    pub(crate) fn shading(&mut self, mode: usize) -> Result<Shading> {
        let About { looks, code, .. } = *self.scenario.about();
        if let Some((code, range)) = code.and_then(|code| Some((code, code.range(mode)?))) {
            return Ok(code.ramp(mode, &self.probe(&range.on(self.scenario.size().rect()))?));
        }
        let statistics = if looks.needs_statistics(mode as u32) { Some(self.statistics()?) } else { None };
        Ok(looks.shading(mode as u32, &self.scenario.parameters, statistics.as_ref()))
    }

    /// One site's record.
    pub(crate) fn sample(&mut self, site: Site) -> Result<Vec<u8>> {
        Ok(self.read_chunk(site.into())?.bytes)
    }

    /// The texels stay on the GPU if the world is there. Where a colour mode faults, the first field is shown instead,
    /// with a warning.
    pub(crate) fn paint(&mut self, mut view: View, shading: &Shading) -> Result<Canvas> {
        let about = self.scenario.about();
        let Some(code) = about.code else { return self.paint_as_asked(view, shading) };
        view.stride = view.stride.max(view.block.div_ceil(code.most_samples(shading.mode as usize)));
        self.executor.set_tick(self.history.tick);
        let canvas = self.paint_as_asked(view, shading)?;
        let Some(fault) = self.take_fault()? else { return Ok(canvas) };
        let field = about.fields[0].name;
        if !self.faulted_modes.contains(&shading.mode) {
            let warning = format!("a colour went wrong, so the field `{field}` is shown: {}", code.explain(fault));
            self.faulted_modes.push(shading.mode);
            self.warnings.push(warning.clone());
            self.color_faults.push(warning);
        }
        let plain = self.shading(about.color_mode(Some(field))?)?;
        drop(canvas);
        self.paint_as_asked(view, &plain)
    }

    fn paint_as_asked(&mut self, view: View, shading: &Shading) -> Result<Canvas> {
        let texels = match self.on_gpu() {
            Some(world) => Texels::Device(world.gpu().clone(), world.paint_on_device(view, shading)?),
            None => Texels::Host(self.execute(|executor| executor.paint(view, shading))?.texels),
        };
        Ok(Canvas { world: self.scenario.size(), view, texels })
    }

    /// A view's texels in one of the colour modes, on the host.
    pub(crate) fn texels(&mut self, view: View, mode: usize) -> Result<Vec<u32>> {
        let shading = self.shading(mode)?;
        self.paint(view, &shading)?.into_host()
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {} at tick {} on {}", self.scenario().model(), self.scenario().size(), self.tick(), self.device())
    }
}

impl Scenario {
    /// The memory that this world takes on `processor`, or on the plane, that it starts with.
    pub(crate) fn bytes(&self, processor: &Processor, band_rows: Option<u32>) -> Result<u64> {
        match self.about().endless_plane.filter(|_| self.is_endless()) {
            Some(plane) => plane.first_bytes(self.bounds.size, &self.parameters),
            None => processor.bytes(self, Partition::whole(self.size()), band_rows),
        }
    }

    /// Refuses what is sure not to fit, before anything is allocated. A card's free memory cannot be asked for,
    /// so a world too large for it is only found out by allocating.
    pub(crate) fn check_fits(&self, processor: &Processor, band_rows: Option<u32>) -> Result<u64> {
        let needed = self.bytes(processor, band_rows)?;
        let most_sites = self.about().most_sites;
        if let Some(available) = memory::short_of(if processor.uses_host_memory() { needed } else { 0 }) {
            return Err(self.too_large(needed, &format!("only {} is available", text::bytes(available))));
        }
        if self.fixed_sites() > most_sites {
            return Err(self.too_large(needed, &format!("the model takes at most {} sites", text::grouped(most_sites))));
        }
        Ok(needed)
    }

    pub(super) fn too_large(&self, needed: u64, cause: &str) -> Error {
        Error::too_large(format!("a {} needs {} of memory, and {cause}", self.world_in_words(), text::bytes(needed)))
    }
}
