//! A few cells of one genome among others, many times over, with a neutral control for each time.

mod course;
mod kept;

use std::collections::BTreeMap;
use std::sync::Arc;

use self::course::{Course, Growth, Schedule};
use crate::exec::Options;
use crate::experiment::many::{Lane, Partial, Runs, by_number, delay};
use crate::experiment::mean::wilson_interval;
use crate::experiment::sweep::Plan;
use crate::experiment::{Source, Watcher};
use crate::io::table::{Datum, Table};
use crate::model::Event;
use crate::model::individuals::events::KEEP;
use crate::{Error, Result};

const COLUMNS: [&str; 13] = [
    "tick",
    "invaders",
    "population",
    "share",
    "established",
    "chance",
    "low",
    "high",
    "neutral_share",
    "neutral_chance",
    "growth",
    "growth_error",
    "delay",
];

pub struct Invasion<'a> {
    /// The last of its events is the release.
    plan: &'a Plan,
    release: Event,
    /// How long the invaders are followed.
    ticks: u64,
    stagger: u64,
    /// The least share that counts as established.
    established: f64,
}

/// A run, and the same run with residents that are only marked as the invaders were.
struct Trial<'a> {
    run: u64,
    invaded: &'a Course,
    control: Option<&'a Course>,
}

impl<'a> Invasion<'a> {
    pub fn new(plan: &'a Plan, ticks: u64, stagger: u64, established: f64) -> Result<Self> {
        let release = plan.base.events.last().cloned().ok_or_else(|| Error::input("an invasion needs a release"))?;
        Ok(Self { plan, release, ticks, stagger, established })
    }

    /// Makes the release convert residents, which keep the fields that say what state they are in. Returns those.
    pub fn keep_states(&mut self, options: &Options, watcher: &mut dyn Watcher) -> Result<Vec<&'static str>> {
        let names = kept::states(&self.without_release(0)?, &self.release, options, watcher)?;
        self.release = kept::with(&self.release, &KEEP, &names.join(";"), &self.plan.base)?;
        Ok(names)
    }

    fn without_release(&self, run: u64) -> Result<Source> {
        let mut source = self.plan.source_of(run)?;
        Arc::make_mut(&mut source.scenario.events).pop();
        Ok(source)
    }

    fn delay_of(&self, run: u64) -> u64 {
        delay(self.plan.seed_of(run), self.stagger)
    }

    /// A row for each run and recorded tick. One that was stopped has the rows that it had reached.
    pub fn table(&self, options: &Options, watcher: &mut dyn Watcher) -> Result<Table> {
        let Self { plan, release, .. } = self;
        let marking = kept::with(release, &KEEP, &kept::everything(&plan.base).join(";"), &plan.base)?;
        let follow = |number: u64, lane: &Lane<'_>| {
            let (run, is_control) = (number / 2, number % 2 == 1);
            let schedule = Schedule { delay: self.delay_of(run), ticks: self.ticks, every: plan.every };
            Course::follow(&self.without_release(run)?, if is_control { &marking } else { release }, schedule, lane)
        };
        let Partial { results, .. } = by_number(Runs::new(2 * plan.runs(), &plan.largest), options, watcher, follow)?;
        let mut combinations = BTreeMap::<u64, Vec<Trial<'_>>>::new();
        for (number, invaded) in results.iter().filter(|(number, _)| *number % 2 == 0) {
            let trial = Trial { run: number / 2, invaded, control: results.get(&(number + 1)) };
            combinations.entry(trial.run / plan.replicates).or_default().push(trial);
        }
        let (trials, runs) = (combinations.values().flatten(), plan.runs());
        if let empty @ 1.. = trials.filter(|trial| trial.invaded.released == 0).count() {
            watcher.warn(&format!(
                "{empty} of {runs} runs had no invader to begin with, as the residents were too few or had died out. \
                 They are left out of the chance"
            ));
        }
        Ok(Table::new(plan.labelled(&COLUMNS), combinations.values().flat_map(|trials| self.rows(trials))))
    }

    /// For each row, in how many of the courses the invaders are established, and how many got that far. A course
    /// in which none was released says nothing of their chance, so it is left out.
    fn successes<'c>(&self, courses: impl Iterator<Item = &'c Course>) -> Vec<[u64; 2]> {
        let mut tallies = Vec::new();
        for course in courses.filter(|course| course.released > 0) {
            tallies.resize(tallies.len().max(course.counts.len()), [0; 2]);
            for ([successes, all], count) in tallies.iter_mut().zip(&course.counts) {
                *successes += u64::from(count.is_at_least(self.established));
                *all += 1;
            }
        }
        tallies
    }

    /// Those of one combination's replicates.
    fn rows(&self, trials: &[Trial<'_>]) -> Vec<Vec<Datum>> {
        let invasions = self.successes(trials.iter().map(|trial| trial.invaded));
        let controls = self.successes(trials.iter().filter_map(|trial| trial.control));
        let growth = Growth::rate_and_error(&Vec::from_iter(trials.iter().map(|trial| trial.invaded.growth)));
        let chance = |[successes, all]: [u64; 2]| successes as f64 / all as f64;
        let mut rows = Vec::new();
        for Trial { run, invaded, control } in trials {
            for (position, count) in invaded.counts.iter().enumerate() {
                let mut row = self.plan.labels_of(*run);
                row.extend([count.tick, count.invaders, count.population].map(Datum::Count));
                row.extend([count.share().into(), Datum::Count(count.is_at_least(self.established).into())]);
                let tally = invasions.get(position).copied();
                row.push(tally.map(chance).into());
                row.extend(tally.map(wilson_interval).map_or([None; 2], |ends| ends.map(Some)).map(Datum::from));
                row.push(control.and_then(|control| control.counts.get(position)?.share()).into());
                row.push(controls.get(position).copied().map(chance).into());
                row.extend(growth.map(Datum::from));
                row.push(Datum::Count(self.delay_of(*run)));
                rows.push(row);
            }
        }
        rows
    }
}
