//! Following a run, and writing its files.

use std::num::NonZeroU64;
use std::path::PathBuf;

use super::rows::Rows;
use super::state::TableStates;
use super::{LockedFiles, Outputs, Planned, Series};
use crate::experiment::{Watcher, next_due};
use crate::io::video::Video;
use crate::sim::Simulation;
use crate::world::Size;
use crate::{Result, text};

pub struct Recorder<'a> {
    pub outputs: &'a Outputs,
    pub held: &'a LockedFiles,
    pub color_mode: usize,
    pub tables: Vec<Rows>,
    /// These include tables that this run does not write, so that a later run can carry them on.
    pub table_states: TableStates,
    pub video: Option<Video>,
    pub writers: Vec<Planned>,
    pub framed_tick: Option<u64>,
}

impl Recorder<'_> {
    /// Rows, frames and snapshots fall on multiples of their intervals, so a resumed run keeps the same ones.
    pub fn follow(&mut self, world: &mut Simulation, end: u64, watcher: &mut dyn Watcher) -> Result<()> {
        let has_table = |of_statistics| self.tables.iter().any(|it| it.series.is_of_statistics() == of_statistics);
        // Statistics alone are no reason to stop.
        let counting = has_table(true).then_some(self.outputs.every);
        let needs_stops = has_table(false) || self.video.is_some();
        let observing: Vec<_> = self.writers.iter().map(|(_, file_writer)| file_writer.every()).collect();
        let is_due = |interval: Option<NonZeroU64>, tick: u64| interval.is_some_and(|interval| tick % interval == 0);
        self.add_frame(world, watcher)?;
        while world.tick() < end && watcher.carry_on(world) {
            let every = (needs_stops || !self.tables.iter().all(Rows::is_open)).then_some(self.outputs.every);
            let intervals = [every, self.outputs.save_every].into_iter().chain(observing.iter().copied()).flatten();
            let stop = intervals.map(|interval| next_due(world.tick(), interval)).fold(end, u64::min);
            for (tick, statistics) in world.advance_slice(stop, counting)? {
                let mut tables = self.tables.iter_mut().filter(|it| it.series.is_of_statistics());
                tables.try_for_each(|it| it.append(tick, &[Series::row_at(tick, &statistics, world)]))?;
            }
            if world.tick() < stop {
                continue;
            }
            if is_due(every, stop) {
                self.add_row(world, watcher)?;
                self.add_frame(world, watcher)?;
            }
            for (_, file_writer) in self.writers.iter_mut().filter(|(_, file_writer)| is_due(file_writer.every(), stop))
            {
                file_writer.observe(world)?;
            }
            if is_due(self.outputs.save_every, stop) && stop < end {
                // A resumed run starts from the snapshot, so all before it must be safe first.
                self.video.as_mut().map_or(Ok(()), Video::secure)?;
                self.save(world)?;
            }
        }
        Ok(())
    }

    fn add_row(&mut self, world: &mut Simulation, watcher: &mut dyn Watcher) -> Result<()> {
        self.tables.iter_mut().try_for_each(|table| table.add(world, watcher))
    }

    fn add_frame(&mut self, world: &mut Simulation, watcher: &mut dyn Watcher) -> Result<()> {
        if let Some(video) = &mut self.video
            && self.framed_tick.replace(world.tick()) != Some(world.tick())
            && let Some(sites) = video.add_world(world, self.color_mode)?
        {
            let (tick, name) = (text::grouped(world.tick()), video.plan.output.path().display());
            watcher.note(&format!("From tick {tick}, {name} shows {}.", Size::PLANE.name_rect(sites)));
        }
        world.color_faults.drain(..).for_each(|fault| watcher.warn(&fault));
        Ok(())
    }

    fn write_png(&self, world: &mut Simulation, watcher: &mut dyn Watcher) -> Result<()> {
        let Some(output) = &self.held.png else { return Ok(()) };
        let (sites, warning) = world.write_png(output, self.color_mode, self.outputs.frame_size)?;
        warning.into_iter().chain(world.color_faults.drain(..)).for_each(|warning| watcher.warn(&warning));
        if world.scenario().is_endless() {
            watcher.note(&format!("{} shows {}.", output.path().display(), Size::PLANE.name_rect(sites)));
        }
        Ok(())
    }

    fn save(&mut self, world: &mut Simulation) -> Result<()> {
        let Some(output) = &self.held.save else { return Ok(()) };
        self.tables.iter().try_for_each(Rows::sync)?;
        let annexes = self.writers.iter_mut().filter_map(|(_, file_writer)| file_writer.annex(world).transpose());
        let mut annexes = annexes.collect::<Result<Vec<_>>>()?;
        self.table_states.tables.extend(self.tables.iter().map(|table| (table.flag.to_owned(), table.state)));
        annexes.extend(self.table_states.annex(world));
        world.save_to(output, &annexes)
    }

    /// Tries every output, the snapshot early, since a job that was told to stop may not have long.
    pub fn finish(mut self, world: &mut Simulation, watcher: &mut dyn Watcher) -> Result<Vec<PathBuf>> {
        let Outputs { png, export, save, .. } = self.outputs;
        let video_path = self.video.as_ref().map(|video| video.plan.output.path().to_owned());
        let mut outcomes = vec![
            self.add_row(world, watcher),
            self.add_frame(world, watcher).and_then(|()| self.video.as_mut().map_or(Ok(()), Video::end_stretch)),
            self.save(world),
            self.video.take().map_or(Ok(()), Video::finish),
            self.write_png(world, watcher),
            self.held.export.as_ref().map_or(Ok(()), |export| export.write(world, |said| watcher.warn(&said))),
        ];
        let mut written: Vec<PathBuf> = self.tables.iter().map(|table| table.output.path().to_owned()).collect();
        written.extend([png, &video_path, export, save].into_iter().flatten().cloned());
        for (outputs, file_writer) in &mut self.writers {
            for (position, output) in outputs.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?))) {
                match file_writer.write_to(output, position, world) {
                    Ok(true) => written.push(output.path().to_owned()),
                    Ok(false) => {
                        watcher.warn(&format!("nothing is alive, so {} is not written", output.path().display()))
                    }
                    Err(error) => outcomes.push(Err(error)),
                }
            }
        }
        outcomes.into_iter().collect::<Result<()>>().map(|()| written)
    }
}
