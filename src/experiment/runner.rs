//! A run with no window, and the files that it writes.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::Duration;

use web_time::Instant;

use super::{Product, Source, Watcher, next_due};
use crate::error::refuse;
use crate::exec::Options;
use crate::io::stats_file::StatsFile;
use crate::io::video::{Video, VideoPlan};
use crate::io::{arrays, output, table};
use crate::model::Registry;
use crate::render::{FrameSize, Picture};
use crate::sim::Simulation;
use crate::{Error, Result, text};

#[derive(Clone, Copy, Debug)]
pub enum Length {
    More(u64),
    Until(u64),
}

impl Length {
    /// The last tick of a run that starts at `start`.
    pub fn end(self, start: u64) -> Result<u64> {
        match self {
            Self::Until(end) if end < start => {
                refuse!("cannot run until tick {end}: the world is already at tick {start}")
            }
            Self::Until(end) => Some(end),
            Self::More(ticks) => start.checked_add(ticks),
        }
        .filter(|end| *end <= Simulation::LAST_TICK)
        .ok_or_else(|| Error::Input(format!("a run cannot go past tick {}", text::grouped(Simulation::LAST_TICK))))
    }
}

#[derive(Clone, Debug)]
pub struct Outputs {
    pub stats: Option<PathBuf>,
    /// Ticks between rows of statistics, and between frames of video.
    pub every: NonZeroU64,
    pub png: Option<PathBuf>,
    pub video: Option<PathBuf>,
    pub color: Option<String>,
    pub frame_size: Option<FrameSize>,
    pub frame_rate: u32,
    pub export: Option<PathBuf>,
    pub save: Option<PathBuf>,
    pub save_every: Option<NonZeroU64>,
}

pub struct Job<'a> {
    pub registry: &'a Registry,
    pub source: Source,
    pub options: Options,
    pub length: Length,
    pub outputs: Outputs,
    pub products: Vec<Product>,
    /// Carry on from [`Outputs::save`] where that exists.
    pub resume: bool,
}

pub struct Finished {
    pub world: Simulation,
    pub ticks_run: u64,
    pub time: Duration,
    pub written: Vec<PathBuf>,
}

impl Job<'_> {
    /// Checks all that can be checked, then starts the world and runs it. No file changes before the world exists.
    pub fn run(mut self, watcher: &mut dyn Watcher) -> Result<Finished> {
        self.source.check()?;
        self.check_paths()?;
        let resumed = self.take_up_saved_run(watcher)?;
        let end = self.length.end(self.source.tick())?;
        self.source.size_for(end)?;
        if let Some(warning) = self.source.scenario.horizon_warning(end) {
            watcher.warn(&warning);
        }
        let color_mode = self.source.scenario.model.about().color_mode(self.outputs.color.as_deref())?;
        let video = self.plan_video(resumed, end, watcher)?;
        let mut products = self.plan_products(resumed, end, watcher)?;

        let mut world = self.source.start(&self.options, watcher)?;
        if world.tick() < self.source.tick() {
            watcher.note("Stopped before the picture's world was rebuilt, so nothing was written.");
            return Ok(Finished { world, ticks_run: 0, time: Duration::ZERO, written: Vec::new() });
        }
        let columns = table::columns_by_tick(world.scenario().columns());
        let table = match &self.outputs.stats {
            Some(path) if resumed => Some(StatsFile::resume(path, &columns, world.tick())?),
            Some(path) => Some(StatsFile::create(path, &columns)?),
            None => None,
        };
        let video = video.map(VideoPlan::start).transpose()?;
        products.iter_mut().try_for_each(|product| product.maker.observe(&mut world))?;
        let mut recorder = Recorder { products, outputs: &self.outputs, color_mode, table, video, framed_tick: None };

        let (first_tick, started) = (world.tick(), Instant::now());
        watcher.begin("Running", &world, end);
        let outcome = recorder.follow(&mut world, end, watcher);
        let time = started.elapsed();
        // After a device failure the world cannot be trusted. After a failed write it is still worth keeping.
        let written = if let Err(Error::Device(_)) = outcome { Ok(Vec::new()) } else { recorder.finish(&mut world) };
        outcome?;
        Ok(Finished { ticks_run: world.tick() - first_tick, world, time, written: written? })
    }

    fn check_paths(&self) -> Result<()> {
        let Outputs { stats, png, video, save, export, .. } = &self.outputs;
        let products = &self.products;
        let model = self.source.scenario.model();
        if let Some(foreign) = products.iter().find(|product| product.model != model) {
            refuse!("{} does not go with the model {model}", foreign.flag);
        }
        // A snapshot may be saved over the one that the run came from; nothing else may replace its source.
        let source = self.source.path.as_ref().map(|path| ("the source", output::resolved(path)));
        let mut taken: Vec<(&str, PathBuf)> = source.into_iter().collect();
        let flags = [("--stats", stats), ("--png", png), ("--video", video), ("--save", save), ("--export", export)];
        let given = flags.into_iter().filter_map(|(flag, path)| Some((flag, path.as_ref()?)));
        for (flag, path) in given
            .chain(products.iter().map(|product| (product.flag, &product.path)))
            .filter(|(_, path)| !output::is_stream(path))
        {
            let file = output::resolved(path);
            let continues = |other: &str| (flag, other) == ("--save", "the source") && self.source.is_snapshot();
            if let Some((other, _)) = taken.iter().find(|(other, known)| *known == file && !continues(other)) {
                refuse!("{flag} and {other} are the same file, {}", path.display());
            }
            taken.push((flag, file));
        }
        [stats, png, save]
            .into_iter()
            .flatten()
            .chain(products.iter().map(|product| &product.path))
            .try_for_each(|path| output::check_writable(path))?;
        export.as_ref().map_or(Ok(()), |folder| arrays::check_writable(folder, self.source.scenario.model))
    }

    /// Swaps the source for the saved snapshot, if asked to and there is one.
    fn take_up_saved_run(&mut self, watcher: &mut dyn Watcher) -> Result<bool> {
        let Some(path) = self.outputs.save.as_ref().filter(|path| self.resume && path.exists()) else {
            return Ok(false);
        };
        let saved = Source::from_file(self.registry, path)?;
        if !saved.is_snapshot() {
            return Err(Error::in_file(path, "cannot resume from it, as it is not a snapshot"));
        }
        // A world that was sized for its ticks keeps that size, even if this command asks for more of them.
        let wanted =
            self.source.scenario.sized_for(saved.scenario.horizon.unwrap_or(0).saturating_sub(self.source.tick()))?;
        if let Some((what, theirs, ours)) = saved.scenario.difference(&wanted) {
            let (theirs, ours) = (text::quoted(&theirs), text::quoted(&ours));
            return Err(Error::in_file(
                path,
                format!("cannot resume another scenario: its {what} is {theirs}, and this run's is {ours}"),
            ));
        }
        watcher.note(&format!("Resuming {} at tick {}.", path.display(), text::grouped(saved.tick())));
        self.source = saved;
        Ok(true)
    }

    /// Where to write something that cannot be carried on, so that the earlier part is kept. `None` if it is complete.
    fn part_path(&self, path: &Path, resumed: bool, end: u64, watcher: &mut dyn Watcher) -> Option<PathBuf> {
        if !resumed || !path.exists() {
            return Some(path.to_owned());
        }
        let later = Some(continuation(path, self.source.tick())).filter(|_| end > self.source.tick())?;
        watcher.note(&format!("Keeping {}; this part goes into {}.", path.display(), later.display()));
        Some(later)
    }

    fn plan_video(&self, resumed: bool, end: u64, watcher: &mut dyn Watcher) -> Result<Option<VideoPlan>> {
        let size = self.outputs.frame_size.unwrap_or_else(|| FrameSize::for_video(self.source.scenario.size()));
        let path = self.outputs.video.as_ref().and_then(|path| self.part_path(path, resumed, end, watcher));
        path.map(|path| VideoPlan::new(&path, size, self.outputs.frame_rate)).transpose()
    }

    /// Those that are gathered on the way come first.
    fn plan_products(&mut self, resumed: bool, end: u64, watcher: &mut dyn Watcher) -> Result<Vec<Product>> {
        let mut planned = Vec::new();
        for mut product in std::mem::take(&mut self.products) {
            if product.maker.every().is_some() {
                let Some(path) = self.part_path(&product.path, resumed, end, watcher) else { continue };
                product.path = path;
            }
            product.maker.prepare(&self.source, &self.options, watcher)?;
            planned.push(product);
        }
        planned.sort_by_key(|product| product.maker.every().is_none());
        Ok(planned)
    }
}

/// `run.mp4` becomes `run.from-500.mp4`.
fn continuation(path: &Path, tick: u64) -> PathBuf {
    path.with_extension(format!("from-{tick}.{}", path.extension().unwrap_or_default().to_string_lossy()))
}

struct Recorder<'a> {
    outputs: &'a Outputs,
    color_mode: usize,
    table: Option<StatsFile>,
    video: Option<Video>,
    products: Vec<Product>,
    framed_tick: Option<u64>,
}

impl Recorder<'_> {
    /// Rows, frames and snapshots fall on multiples of their intervals, so a resumed run keeps the same ones.
    fn follow(&mut self, world: &mut Simulation, end: u64, watcher: &mut dyn Watcher) -> Result<()> {
        let every = (self.table.is_some() || self.video.is_some()).then_some(self.outputs.every);
        let observing: Vec<_> = self.products.iter().map(|product| product.maker.every()).collect();
        let is_due = |interval: Option<NonZeroU64>, tick: u64| interval.is_some_and(|interval| tick % interval == 0);
        if is_due(every, world.tick()) || self.table.as_ref().is_some_and(|table| table.last_tick().is_none()) {
            self.add_row(world)?;
        }
        self.add_frame(world)?;
        while world.tick() < end {
            let after = |interval| next_due(world.tick(), interval);
            let stop = [every, self.outputs.save_every]
                .iter()
                .chain(&observing)
                .flatten()
                .copied()
                .map(after)
                .fold(end, u64::min);
            world.advance_while(stop, |world| watcher.carry_on(world))?;
            if world.tick() < stop {
                break;
            }
            if is_due(every, stop) {
                self.add_row(world)?;
                self.add_frame(world)?;
            }
            for product in self.products.iter_mut().filter(|product| is_due(product.maker.every(), stop)) {
                product.maker.observe(world)?;
            }
            if is_due(self.outputs.save_every, stop) && stop < end {
                self.save(world)?;
            }
        }
        Ok(())
    }

    fn add_row(&mut self, world: &mut Simulation) -> Result<()> {
        match &mut self.table {
            Some(table) if table.last_tick() != Some(world.tick()) => table.add(world.tick(), &world.statistics()?),
            _ => Ok(()),
        }
    }

    fn add_frame(&mut self, world: &mut Simulation) -> Result<()> {
        match &mut self.video {
            Some(video) if self.framed_tick.replace(world.tick()) != Some(world.tick()) => {
                video.add(&Picture::of(world, world.scenario().size().rect(), self.color_mode, video.plan.size)?)
            }
            _ => Ok(()),
        }
    }

    fn save(&self, world: &mut Simulation) -> Result<()> {
        let Some(path) = &self.outputs.save else { return Ok(()) };
        self.table.as_ref().map_or(Ok(()), StatsFile::sync)?;
        world.save(path)
    }

    /// Tries every output, the snapshot early, since a job that was told to stop may not have long.
    fn finish(mut self, world: &mut Simulation) -> Result<Vec<PathBuf>> {
        let Outputs { stats, png, export, save, frame_size, .. } = self.outputs;
        let video_path = self.video.as_ref().map(|video| video.plan.path.clone());
        let still = frame_size.unwrap_or_else(|| FrameSize::for_still(world.scenario().size()));
        let mut outcomes = vec![
            self.add_row(world),
            self.save(world),
            self.add_frame(world).and_then(|()| self.video.take().map_or(Ok(()), Video::finish)),
            png.as_ref().map_or(Ok(()), |path| world.write_png(path, self.color_mode, still)),
            export.as_ref().map_or(Ok(()), |folder| world.export(folder)),
        ];
        outcomes.extend(self.products.iter_mut().map(|product| product.write(world)));
        outcomes.into_iter().collect::<Result<()>>()?;
        let shared = [stats, png, &video_path, export, save].into_iter().flatten().cloned();
        Ok(shared.chain(self.products.into_iter().map(|product| product.path)).collect())
    }
}
