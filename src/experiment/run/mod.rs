//! A run with no window, and the files that it writes.

mod recorder;
mod rows;
pub mod saved;
mod state;
mod writer;

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::Duration;

use web_time::Instant;

use self::recorder::Recorder;
use self::rows::{Rows, RunSpan};
use self::saved::ExistingSnapshot;
use self::state::TableStates;
pub use self::writer::{Contents, FileWriter, OutputFile, OutputWriter, Series, WriterKind};
use super::{Source, Watcher, next_due};
use crate::error::refuse;
use crate::exec::Options;
use crate::files::output::Output;
use crate::files::paths::{self, Content};
use crate::files::previous::{self, Previous};
use crate::io::export::Export;
use crate::io::video::VideoPlan;
use crate::model::{Field, LAST_TICK, Registry};
use crate::render::FrameSize;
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
        .filter(|end| *end <= LAST_TICK)
        .ok_or_else(|| Error::input(format!("a run cannot go past tick {}", text::grouped(LAST_TICK))))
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
    /// The names of those to export, or none for all.
    pub fields: Vec<String>,
    pub save: Option<PathBuf>,
    pub save_every: Option<NonZeroU64>,
}

pub struct Job<'a> {
    pub registry: &'a Registry,
    pub source: Source,
    pub options: Options,
    pub length: Length,
    pub outputs: Outputs,
    pub writers: Vec<OutputWriter>,
    /// Carry on from [`Outputs::save`] where that exists.
    pub resume: bool,
}

pub struct Finished {
    pub world: Simulation,
    pub ticks_run: u64,
    pub time: Duration,
    pub written: Vec<PathBuf>,
}

/// A run's files, from which other runs are kept for as long as it lasts.
struct LockedFiles {
    stats: Option<Output>,
    png: Option<Output>,
    video: Option<Output>,
    save: Option<Output>,
    export: Option<Export>,
    /// The files of each of the job's writers, in the same order.
    writers: Vec<Vec<Output>>,
}

impl Job<'_> {
    /// Checks all that can be checked, then starts the world and runs it. No file changes before the world exists.
    pub fn run(mut self, watcher: &mut dyn Watcher) -> Result<Finished> {
        self.source.check()?;

        self.check_paths()?;
        let held = self.hold()?;
        let span = self.take_up_saved_run(watcher)?;
        let RunSpan { start, end, .. } = span;
        self.source.scenario.check_events(self.source.tick_of_scenario()..end)?;
        let color_mode = self.source.scenario.about().color_mode(self.outputs.color.as_deref())?;
        let goes_on = self.replaces_own_history();
        let table_states = if goes_on { TableStates::of(&self.source)? } else { TableStates::default() };
        let mut tables = self.plan_tables(&held, span, &table_states)?;
        let video = held.video.as_ref().and_then(|output| part_of(output, span, watcher));
        let video = video.map(|output| self.plan_video(output)).transpose()?;
        let (mut writers, kept_annexes) = self.plan_writers(&held, span, watcher)?;

        let mut world = self.source.start(&self.options, watcher)?;
        if watcher.wants_to_stop() || world.tick() < start {
            watcher.note("Stopped before the run began, so nothing was written.");
            return Ok(Finished { world, ticks_run: 0, time: Duration::ZERO, written: Vec::new() });
        }
        if held.png.is_some() {
            let sites = world.pictured_sites();
            self.outputs.frame_size.unwrap_or_else(|| FrameSize::for_still(sites)).view_of(sites)?;
        }
        let gathered = writers.iter().filter(|(_, file_writer)| file_writer.every().is_some());
        let gathered = gathered.flat_map(|(outputs, _)| outputs.iter().flatten());
        let lost = held.save.as_ref().and_then(|save| saved::annex_other_than(save, &kept_annexes));
        let overtakable = match span.resumed_from {
            None => self.keep_earlier_work(&held, gathered, &tables, &world, span, watcher)?,
            Some(_) => None,
        };
        if let Some((save, lost)) = held.save.as_ref().zip(lost.as_deref()) {
            saved::keep_for_annex(save, lost, watcher)?;
        }
        // An open snapshot would keep its space on the disk after it has been replaced.
        drop(self.source);
        table_states.restore_counts(&mut world);
        tables.iter_mut().try_for_each(|table| table.begin(&mut world, watcher))?;
        let video = video.map(VideoPlan::start).transpose()?;
        writers.iter_mut().try_for_each(|(_, file_writer)| file_writer.observe(&mut world))?;
        let resumed_tables = Vec::from_iter(tables.iter().filter(|_| self.resume).map(|table| table.output.clone()));
        let mut recorder = Recorder {
            outputs: &self.outputs,
            held: &held,
            color_mode,
            tables,
            table_states,
            video,
            writers,
            framed_tick: None,
        };

        let started = Instant::now();
        watcher.begin("Running", &world, end);
        let outcome = recorder.follow(&mut world, end, watcher);
        let time = started.elapsed();
        // After a device failure the world cannot be trusted. After any other it is still worth keeping.
        let written = match outcome {
            Err(Error::Device(_)) => Ok(Vec::new()),
            _ => recorder.finish(&mut world, watcher),
        };
        let outcome = outcome.map_err(|error| match error {
            Error::TooLarge(_) => error.context(stopped_at(world.tick(), held.save.as_ref())),
            Error::Input(_) if held.save.is_some() && world.scenario().about().can_fault() => {
                error.context(stopped_at(world.tick(), held.save.as_ref()))
            }
            other => other,
        });
        let written = outcome.and(written)?;
        if let Some((copies, _)) = overtakable.filter(|(_, tick)| world.tick() >= *tick && lost.is_none()) {
            copies.discard();
        }
        resumed_tables.iter().for_each(previous::discard_beginnings);
        Ok(Finished { ticks_run: world.tick() - start, world, time, written })
    }

    /// Whether it saves over the snapshot that it starts from, with no fork.
    fn replaces_own_history(&self) -> bool {
        self.outputs.save.as_ref().is_some_and(|save| self.source.is_snapshot_at(save)) && !self.source.is_forked()
    }

    fn check_paths(&self) -> Result<()> {
        let Outputs { stats, png, video, save, export, .. } = &self.outputs;
        let about = self.source.scenario.about();

        let flags = [
            ("--stats", stats, Some(Content::CSV)),
            ("--png", png, Some(Content::PNG)),
            ("--video", video, None),
            ("--save", save, Some(Content::SNAPSHOT)),
            ("--export", export, None),
        ];
        let given = flags.into_iter().filter_map(|(flag, path, content)| Some((flag, path.clone()?, content)));
        let writers = self.writers.iter().flat_map(|it| &it.files).map(|it| (it.flag, it.path.clone(), it.content));
        let arrays = export.iter().flat_map(|path| Export::files_within(path, about));
        let all: Vec<_> = given.chain(writers).chain(arrays.map(|path| ("--export", path, None))).collect();
        let outputs = all.iter().map(|(flag, path, _)| (*flag, path.as_path()));
        paths::check_apart(self.source.inputs_but(save.as_deref()), outputs)?;
        all.iter().try_for_each(|(_, path, content)| content.map_or(Ok(()), |content| content.check_name(path)))
    }

    /// The fields to export, each once.
    fn fields(&self) -> Result<Vec<Field>> {
        let about = self.source.scenario.about();
        let named = self.outputs.fields.iter().map(|name| Ok(about.field(name)?.name)).collect::<Result<Vec<_>>>()?;
        Ok(about.fields.iter().filter(|field| named.is_empty() || named.contains(&field.name)).copied().collect())
    }

    fn hold(&self) -> Result<LockedFiles> {
        let Outputs { stats, png, video, save, export, .. } = &self.outputs;
        let hold = |path: &Option<PathBuf>| path.as_deref().map(Output::hold).transpose();
        let fields = self.fields()?;
        let hold_all = |writer: &OutputWriter| writer.files.iter().map(|file| Output::hold(&file.path)).collect();
        Ok(LockedFiles {
            stats: hold(stats)?,
            png: hold(png)?,
            video: hold(video)?,
            save: hold(save)?,
            writers: self.writers.iter().map(hold_all).collect::<Result<_>>()?,
            export: export.as_deref().map(|path| Export::hold(path, fields)).transpose()?,
        })
    }

    /// Swaps the source for the saved snapshot, if asked to and there is one.
    fn take_up_saved_run(&mut self, watcher: &mut dyn Watcher) -> Result<RunSpan> {
        let Outputs { save, save_every, every, .. } = &self.outputs;
        let mut resumed_from = None;
        if let Some(path) = save.as_ref().filter(|path| self.resume && path.exists()) {
            resumed_from = Some(self.source.tick());
            self.source = saved::resume(self.registry, path, &self.source, watcher)?;
        }
        let start = self.source.tick();
        let next_save = save_every.map(|every| next_due(start, every).min(LAST_TICK));
        Ok(RunSpan { resumed_from, start, end: self.length.end(start)?, every: *every, next_save })
    }

    /// Sets aside the files that a run would destroy if it is not resumed. Where this run will make them again, returns
    /// the copies and the tick by which it will have.
    fn keep_earlier_work<'a>(
        &self,
        held: &'a LockedFiles,
        gathered: impl Iterator<Item = &'a Output>,
        tables: &'a [Rows],
        world: &Simulation,
        span: RunSpan,
        watcher: &mut dyn Watcher,
    ) -> Result<Option<(Previous, u64)>> {
        let save = held.save.as_ref().filter(|_| !self.replaces_own_history());
        let on_the_way = tables.iter().map(|table| &table.output).chain(&held.video).chain(gathered);
        let Some((save, occupant)) = save.and_then(|it| Some((it, ExistingSnapshot::of(self.registry, it, world)?)))
        else {
            // With `--resume` and no snapshot, this is a job that was killed before its first save and is starting
            // again.
            let last = span.next_save.filter(|_| self.resume).unwrap_or(span.end);
            if (self.source.has_begun() || self.resume) && tables.iter().any(|table| table.holds_more_than(last)) {
                let copies = Previous::keep(on_the_way, previous::length)?;
                watcher.warn(&format!("this run would cut the table that is there, so that is kept: {copies}"));
            }
            return Ok(None);
        };
        let copies = Previous::keep([save].into_iter().chain(on_the_way), saved::tick_of)?;
        let name = save.path().display();
        let ExistingSnapshot::Later(tick) = occupant else {
            let what =
                if self.source.is_snapshot_at(save.path()) { "the world before this fork" } else { "another world" };
            watcher.warn(&format!("{name} held {what}, which is kept: {copies}"));
            return Ok(None);
        };
        let until = if tick <= span.end { " until this run gets as far" } else { "" };
        watcher.warn(&format!(
            "{name} held this world at tick {}, which is kept{until}: {copies}. To carry it on, rename it back and add \
             --resume",
            text::grouped(tick)
        ));
        Ok(Some((copies, tick)))
    }

    fn plan_video(&self, output: Output) -> Result<VideoPlan> {
        let size = self.outputs.frame_size.unwrap_or_else(|| FrameSize::for_video(self.source.scenario.size()));
        let plan = VideoPlan::new(output, size, self.outputs.frame_rate)?;
        Ok(if self.outputs.save_every.is_some() { plan.in_stretches() } else { plan })
    }

    fn plan_tables(&self, held: &LockedFiles, span: RunSpan, saved: &TableStates) -> Result<Vec<Rows>> {
        let statistics = Series::of_statistics(&self.source.scenario);
        let of_model = self.writers.iter().zip(&held.writers).filter_map(|(writer, outputs)| match &writer.kind {
            WriterKind::Rows(series) => Some((writer.files[0].flag, &outputs[0], series)),
            WriterKind::Files(_) => None,
        });
        let all = held.stats.iter().map(|output| (TableStates::STATISTICS, output, &statistics)).chain(of_model);
        all.map(|(flag, output, series)| Rows::plan(flag, output.clone(), series.clone(), span, saved)).collect()
    }

    /// Plans the writers, with those that gather during the run first. Also returns the annexes that saving will not
    /// lose, because this run carries them on or gathers them again from the start.
    fn plan_writers(
        &mut self,
        held: &LockedFiles,
        span: RunSpan,
        watcher: &mut dyn Watcher,
    ) -> Result<(Vec<Planned>, Vec<&'static str>)> {
        let (mut planned, mut kept) = (Vec::new(), vec![TableStates::ANNEX]);
        for (writer, outputs) in std::mem::take(&mut self.writers).into_iter().zip(&held.writers) {
            let WriterKind::Files(mut file_writer) = writer.kind else { continue };
            let is_wanted = !outputs.is_empty() || held.save.is_some();
            let began = if is_wanted { file_writer.carry_on(&self.source)? } else { None };
            let start = began.unwrap_or(span.start);
            let is_whole = file_writer.every().is_none() || began.is_some() && began <= span.resumed_from;
            let file = |output: &Output| {
                if is_whole { Some(output.clone()) } else { part_of(output, RunSpan { start, ..span }, watcher) }
            };
            let files: Vec<_> = outputs.iter().map(file).collect();
            if began.is_some() || files.iter().any(Option::is_some) {
                file_writer.prepare(&self.source, &self.options, watcher)?;
                kept.extend(file_writer.annex_name().filter(|_| began.is_some() || !self.source.has_begun()));
                planned.push((files, file_writer));
            }
        }
        planned.sort_by_key(|(_, file_writer)| file_writer.every().is_none());
        Ok((planned, kept))
    }
}

/// Where a run that has faulted, or has no more room, leaves its world.
fn stopped_at(tick: u64, save: Option<&Output>) -> String {
    let saved = save.map(Output::path).filter(|path| saved::tick_of(path) == tick);
    let saved = saved.map(|path| format!(", which {} holds", path.display())).unwrap_or_default();
    format!("stopped at tick {}{saved}", text::grouped(tick))
}

/// A writer with its files, of which any that is already complete is `None`.
type Planned = (Vec<Option<Output>>, Box<dyn FileWriter>);

/// Where to write something that cannot be carried on, so that the earlier part is kept. `None` if it is complete.
fn part_of(output: &Output, span: RunSpan, watcher: &mut dyn Watcher) -> Option<Output> {
    let RunSpan { resumed_from: Some(first), start, end, .. } = span else { return Some(output.clone()) };
    let name = output.path().display();
    if output.existing().is_none() {
        if first < start {
            watcher.warn(&format!("there is no earlier part of {name}, so it starts at tick {}", text::grouped(start)));
        }
        return Some(output.clone());
    }
    let later = (end > start).then(|| output.beside(|path| continuation(path, start)))?;
    watcher.note(&format!("Keeping {name}; this part goes into {}.", later.path().display()));
    Some(later)
}

/// `run.mp4` becomes `run.from-500.mp4`.
fn continuation(path: &Path, tick: u64) -> PathBuf {
    path.with_extension(format!("from-{tick}.{}", path.extension().unwrap_or_default().to_string_lossy()))
}
