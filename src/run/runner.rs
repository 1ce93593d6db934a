//! A run with no window, and the files that it writes.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::phylogeny::{Phylogeny, Tracing};
use super::{Source, Watcher, next_due};
use crate::engine::{Options, Simulation};
use crate::error::refuse;
use crate::io::table::Table;
use crate::io::video::{Video, VideoPlan};
use crate::io::{arrays, atlas, output};
use crate::render::{FrameSize, Picture};
use crate::{Error, Result, text};

/// The one product that is gathered during the run.
const PHYLOGENY: &str = "--phylogeny";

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
    /// Files that only some models write, each with its flag.
    pub products: Vec<(&'static str, PathBuf)>,
    pub tracing: Tracing,
}

pub struct Job {
    pub source: Source,
    pub options: Options,
    pub length: Length,
    pub outputs: Outputs,
    /// Carry on from [`Outputs::save`] where that exists.
    pub resume: bool,
}

pub struct Finished {
    pub world: Simulation,
    pub ticks_run: u64,
    pub time: Duration,
    pub written: Vec<PathBuf>,
}

impl Job {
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

        let tree_path = self.plan_tree(resumed, end, watcher)?;

        let mut world = self.source.start(&self.options, watcher)?;
        if world.tick() < self.source.tick() {
            watcher.note("Stopped before the picture's world was rebuilt, so nothing was written.");
            return Ok(Finished { world, ticks_run: 0, time: Duration::ZERO, written: Vec::new() });
        }
        let table = match &self.outputs.stats {
            Some(path) if resumed => Some(Table::resume(path, &world.statistics()?, world.tick())?),
            Some(path) => Some(Table::create(path, &world.statistics()?)?),
            None => None,
        };
        let video = video.map(VideoPlan::start).transpose()?;
        let tree = tree_path.map(|path| Phylogeny::begin(&mut world).map(|tree| (tree, path))).transpose()?;
        let mut recorder = Recorder { tree, outputs: &self.outputs, color_mode, table, video, framed_tick: None };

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
        let Outputs { stats, png, video, save, export, products, .. } = &self.outputs;
        let about = self.source.scenario.model.about();
        if let Some((flag, _)) = products.iter().find(|(flag, _)| !about.products.contains(flag)) {
            refuse!("{flag} does not go with the model {}", about.name);
        }
        // A snapshot may be saved over the one that the run came from; nothing else may replace its source.
        let source = self.source.path.as_ref().map(|path| ("the source", output::resolved(path)));
        let mut taken: Vec<(&str, PathBuf)> = source.into_iter().collect();
        products.iter().filter(|(flag, _)| *flag == "--atlas").try_for_each(|(_, path)| atlas::check_name(path))?;
        let flags = [("--stats", stats), ("--png", png), ("--video", video), ("--save", save), ("--export", export)];
        let given = flags.into_iter().filter_map(|(flag, path)| Some((flag, path.as_ref()?)));
        for (flag, path) in
            given.chain(products.iter().map(|(flag, path)| (*flag, path))).filter(|(_, path)| !output::is_stream(path))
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
            .chain(products.iter().map(|(_, path)| path))
            .try_for_each(|path| output::check_writable(path))?;
        export.as_ref().map_or(Ok(()), |folder| arrays::check_writable(folder, self.source.scenario.model))
    }

    /// Swaps the source for the saved snapshot, if asked to and there is one.
    fn take_up_saved_run(&mut self, watcher: &mut dyn Watcher) -> Result<bool> {
        let Some(path) = self.outputs.save.as_ref().filter(|path| self.resume && path.exists()) else {
            return Ok(false);
        };
        let saved = Source::from_file(path)?;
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

    fn plan_tree(&self, resumed: bool, end: u64, watcher: &mut dyn Watcher) -> Result<Option<PathBuf>> {
        let wanted = self.outputs.products.iter().find(|(flag, _)| *flag == PHYLOGENY);
        let Some(path) = wanted.and_then(|(_, path)| self.part_path(path, resumed, end, watcher)) else {
            return Ok(None);
        };
        Phylogeny::check_fits(&self.source.scenario, &self.options)?;
        if self.source.tick() > 0 {
            let tick = text::grouped(self.source.tick());
            watcher.note(&format!("The family tree starts afresh at tick {tick}: its roots are the cells alive then."));
        }
        Ok(Some(path))
    }
}

/// `run.mp4` becomes `run.from-500.mp4`.
fn continuation(path: &Path, tick: u64) -> PathBuf {
    path.with_extension(format!("from-{tick}.{}", path.extension().unwrap_or_default().to_string_lossy()))
}

struct Recorder<'a> {
    outputs: &'a Outputs,
    color_mode: usize,
    table: Option<Table>,
    video: Option<Video>,
    tree: Option<(Phylogeny, PathBuf)>,
    framed_tick: Option<u64>,
}

impl Recorder<'_> {
    /// Rows, frames and snapshots fall on multiples of their intervals, so a resumed run keeps the same ones.
    fn follow(&mut self, world: &mut Simulation, end: u64, watcher: &mut dyn Watcher) -> Result<()> {
        let every = (self.table.is_some() || self.video.is_some()).then_some(self.outputs.every);
        let tracing = self.tree.is_some().then_some(self.outputs.tracing.every);
        let is_due = |interval: Option<NonZeroU64>, tick: u64| interval.is_some_and(|interval| tick % interval == 0);
        if is_due(every, world.tick()) || self.table.as_ref().is_some_and(|table| table.last_tick().is_none()) {
            self.add_row(world)?;
        }
        self.add_frame(world)?;
        while world.tick() < end {
            let after = |interval| next_due(world.tick(), interval);
            let stop = [every, tracing, self.outputs.save_every].into_iter().flatten().map(after).fold(end, u64::min);
            world.advance_while(stop, |world| watcher.carry_on(world))?;
            if world.tick() < stop {
                break;
            }
            if is_due(every, stop) {
                self.add_row(world)?;
                self.add_frame(world)?;
            }
            if let Some((tree, _)) = self.tree.as_mut().filter(|_| is_due(tracing, stop)) {
                tree.record(world)?;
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
        self.table.as_ref().map_or(Ok(()), Table::sync)?;
        world.save(path)
    }

    /// Tries every output, the snapshot early, since a job that was told to stop may not have long.
    fn finish(mut self, world: &mut Simulation) -> Result<Vec<PathBuf>> {
        let Outputs { stats, png, export, save, frame_size, products, .. } = self.outputs;
        let (size, video_path) = (world.scenario().size(), self.video.as_ref().map(|video| video.plan.path.clone()));
        let still = frame_size.unwrap_or_else(|| FrameSize::for_still(size));
        let at_the_end = || products.iter().filter(|(flag, _)| *flag != PHYLOGENY);
        let tree_path = self.tree.as_ref().map(|(_, path)| path.clone());
        let outcomes = [
            self.add_row(world),
            self.save(world),
            self.add_frame(world).and_then(|()| self.video.take().map_or(Ok(()), Video::finish)),
            png.as_ref().map_or(Ok(()), |path| world.write_png(path, size.rect(), self.color_mode, still)),
            export.as_ref().map_or(Ok(()), |folder| world.export(folder)),
            self.tree.take().map_or(Ok(()), |(tree, path)| tree.write(world, self.outputs.tracing, &path)),
            // Collected first, so that one failure does not stop the rest.
            at_the_end().map(|(flag, path)| world.write_product(flag, path)).collect::<Vec<_>>().into_iter().collect(),
        ];
        outcomes.into_iter().collect::<Result<()>>()?;
        Ok([stats, png, &video_path, export, save, &tree_path]
            .into_iter()
            .flatten()
            .chain(at_the_end().map(|(_, path)| path))
            .cloned()
            .collect())
    }
}
