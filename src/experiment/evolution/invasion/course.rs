//! The descendants of one release over time, and how fast they gain while they are rare.

use std::num::NonZeroU64;

use crate::Result;
use crate::experiment::many::Lane;
use crate::experiment::{Source, next_due};
use crate::model::Event;
use crate::model::individuals::labels::added_founder;
use crate::model::individuals::species::count_runs;
use crate::sim::Simulation;

/// Invaders are rare until they have this share, or twice their first if that is more.
const RARE: f64 = 0.1;
/// Ticks between counts of rare invaders. It is fixed, so that their rate of growth does not depend on the rows.
const COUNT_EVERY: u64 = 4;

#[derive(Clone, Copy)]
pub struct Schedule {
    /// By how many ticks the release is put off. Rows leave those out, so that all runs have the same ticks.
    pub delay: u64,
    pub ticks: u64,
    pub every: NonZeroU64,
}

#[derive(Clone, Copy)]
pub struct Count {
    pub tick: u64,
    pub invaders: u64,
    pub population: u64,
}

impl Count {
    pub fn share(self) -> Option<f64> {
        (self.population > 0).then(|| self.invaders as f64 / self.population as f64)
    }

    pub fn is_at_least(self, share: f64) -> bool {
        self.share().is_some_and(|own| own >= share)
    }
}

/// The two sides of dp/dt = s p (1 − p) for the invaders' share p, summed over the time that they were rare.
///
/// Unlike a slope of log p, their ratio counts the runs in which the invaders died out, so for neutral ones it is 0.
#[derive(Clone, Copy, Default)]
pub struct Growth {
    gain: f64,
    exposure: f64,
}

impl Growth {
    fn add(&mut self, before: Count, after: Count) {
        let Some((was, is)) = before.share().zip(after.share()) else { return };
        self.gain += is - was;
        self.exposure += (was * (1.0 - was) + is * (1.0 - is)) / 2.0 * (after.tick - before.tick) as f64;
    }

    /// The rate s for each tick over all runs, and its standard error as a ratio of two sums over independent runs.
    pub fn rate_and_error(runs: &[Self]) -> [Option<f64>; 2] {
        let exposure: f64 = runs.iter().map(|run| run.exposure).sum();
        let rate = (exposure > 0.0).then(|| runs.iter().map(|run| run.gain).sum::<f64>() / exposure);
        let error = rate.filter(|_| runs.len() > 1).map(|rate| {
            let squares: f64 = runs.iter().map(|run| run.gain - rate * run.exposure).map(|off| off * off).sum();
            (squares * runs.len() as f64 / (runs.len() - 1) as f64).sqrt() / exposure
        });
        [rate, error]
    }
}

#[derive(Default)]
pub struct Course {
    /// One for each row.
    pub counts: Vec<Count>,
    pub growth: Growth,
    /// The cells that the release made.
    pub released: u64,
}

/// Carries out the release now, as the last of the world's events. Returns the founder of its cells.
pub fn release_into(world: &mut Simulation, release: &Event) -> Result<u32> {
    let founder = added_founder(world.scenario().size(), world.history().added);
    world.carry_out_action(release, world.scenario().events.len()).map(|_| founder)
}

impl Course {
    /// `None` if it was stopped before the release.
    pub fn follow(source: &Source, release: &Event, schedule: Schedule, mut lane: &Lane<'_>) -> Result<Option<Self>> {
        let mut world = source.start_in(lane.processor.clone(), lane.options, &mut lane)?;
        let reaches = |world: &mut Simulation, tick: u64| {
            world.advance_while(tick + schedule.delay, |_| !lane.is_stopping())?;
            Ok::<_, crate::Error>(world.tick() == tick + schedule.delay)
        };
        if !reaches(&mut world, release.at)? {
            return Ok(None);
        }
        let founder = release_into(&mut world, release)?;
        let count = |world: &mut Simulation, tick: u64| {
            let cells: Vec<u64> = world.probe(&count_runs(world.scenario().size(), [[founder; 2]]))?;
            Ok::<_, crate::Error>(Count { tick, invaders: cells[0], population: cells[0] + cells[1] })
        };
        let (mut course, mut now, end) = (Self::default(), count(&mut world, release.at)?, release.at + schedule.ticks);
        course.released = now.invaders;
        let common = RARE.max(2.0 * now.share().unwrap_or(0.0));
        let if_rare = |count: Count| Some(count).filter(|it| it.invaders > 0 && !it.is_at_least(common));
        let mut last_rare = if_rare(now);
        while now.tick < end {
            let row_due = next_due(now.tick, schedule.every).min(end);
            let count_due = last_rare.map_or(end, |last| end.min(last.tick + COUNT_EVERY));
            if !reaches(&mut world, row_due.min(count_due))? {
                break;
            }
            now = count(&mut world, row_due.min(count_due))?;
            if let Some(last) = last_rare.filter(|_| now.tick == count_due) {
                course.growth.add(last, now);
                last_rare = if_rare(now);
            }
            course.counts.extend(Some(now).filter(|_| now.tick == row_due));
        }
        Ok(Some(course))
    }
}
