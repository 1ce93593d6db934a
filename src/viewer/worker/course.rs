//! All that has been done to a world, which is enough to make it again at any of its ticks.

use std::sync::Arc;

use crate::experiment::{Replay, Source};
use crate::io::Scratch;
use crate::model::{Scenario, Statistics};
use crate::sim::Change;
use crate::viewer::messages::{Cause, Mark, Serial, Shares};
use crate::viewer::series::Series;

/// Of one event that recurs.
const MOST_MARKS: usize = 40;

pub struct Origin {
    pub serial: Serial,
    /// With its seed.
    pub source: Source,
    pub tick: u64,
    /// Where the source is a temporary file, that file, and whether it holds edits that no other file does.
    pub temporary: Option<(Scratch, bool)>,
}

pub struct Step {
    pub serial: Serial,
    pub gesture: Serial,
    pub tick: u64,
    pub change: Change,
}

/// Equal places hold equal worlds, on whatever course.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub tick: u64,
    /// How many have been taken.
    pub steps: usize,
    /// The serial of the last of those, or else of the origin.
    pub last: Serial,
}

impl Place {
    /// For two on one course, how far along each is.
    pub fn progress(self) -> (u64, usize) {
        (self.tick, self.steps)
    }
}

#[derive(Clone)]
pub struct Course {
    pub origin: Arc<Origin>,
    steps: Vec<Arc<Step>>,
    /// Where the world is meant to be. What lies beyond stays until there is another edit.
    pub wanted: Place,
    /// The furthest tick that it has reached.
    pub end: u64,
    pub label: String,
    pub series: Arc<Series<Statistics>>,
    pub shares: Arc<Series<Shares>>,
}

impl Course {
    pub fn from(origin: Origin) -> Self {
        let (wanted, (steps, label, series, shares)) =
            (Place { tick: origin.tick, steps: 0, last: origin.serial }, Default::default());
        Self { origin: Arc::new(origin), steps, wanted, end: wanted.tick, label, series, shares }
    }

    fn place(&self, tick: u64, steps: usize) -> Place {
        Place { tick, steps, last: self.steps[..steps].last().map_or(self.origin.serial, |step| step.serial) }
    }

    pub fn beginning(&self) -> Place {
        self.place(self.origin.tick, 0)
    }

    /// After any steps that were taken at that tick.
    pub fn aim_at(&mut self, tick: u64) {
        self.wanted = self.place(tick, self.steps.partition_point(|step| step.tick <= tick));
    }

    pub fn add(&mut self, change: Change, gesture: Serial) {
        let Place { tick, steps, .. } = self.wanted;
        self.steps.truncate(steps);
        self.steps.push(Arc::new(Step { serial: Serial::fresh(), gesture, tick, change }));
        (self.wanted, self.end) = (self.place(tick, steps + 1), tick);
    }

    /// For a course with no steps yet. A log does not say where a gesture ended, so each tick's changes count as one.
    pub fn take_on(&mut self, replay: &Replay) {
        for of_one_tick in replay.entries.chunk_by(|entry, next| entry.0 == next.0) {
            let gesture = Serial::fresh();
            let step = |(tick, change)| Arc::new(Step { serial: Serial::fresh(), gesture, tick, change });
            self.steps.extend(of_one_tick.iter().map(|entry| step((**entry).clone())));
        }
        self.aim_at(replay.end);
    }

    /// The step that is still to be taken after `place`, on the way to the wanted one.
    pub fn step_after(&self, place: Place) -> Option<&Arc<Step>> {
        self.steps[..self.wanted.steps].get(place.steps)
    }

    /// Whether `place` lies on the way to the wanted one.
    pub fn passes(&self, place: Place) -> bool {
        place.steps <= self.wanted.steps
            && place == self.place(place.tick, place.steps)
            && place.tick <= self.step_after(place).map_or(self.wanted.tick, |step| step.tick)
    }

    /// What tells the paint that is on the world from any other. `None` if there is none.
    pub fn paint(&self) -> Option<Serial> {
        let mut taken = self.steps[..self.wanted.steps].iter().rev();
        match taken.find(|step| !matches!(step.change, Change::Set { .. } | Change::Reseed(_))) {
            Some(step) => (step.change != Change::Clear).then_some(step.serial),
            None => matches!(self.origin.temporary, Some((_, true))).then_some(self.origin.serial),
        }
    }

    /// One for each gesture, and for each time that an event has happened.
    pub fn marks(&self, scenario: &Scenario) -> Arc<[Mark]> {
        let gestures = self.steps.chunk_by(|step, next| step.gesture == next.gesture).map(|steps| {
            let (what, cause) = describe(&steps[steps.len() - 1].change, scenario);
            Mark { tick: steps[0].tick, what, cause }
        });
        let events = scenario.events.iter().flat_map(|event| {
            let lately =
                event.every.map_or(0, |every| self.end.saturating_sub(every.get().saturating_mul(MOST_MARKS as u64)));
            let ticks =
                std::iter::successors(event.next_from(self.origin.tick.max(lately)), |tick| event.next_from(tick + 1));
            let keys = || event.assignments().map(|it| it.slot.to_string()).collect::<Vec<_>>().join(", ");
            let what = format!("Event: {}", event.name.clone().unwrap_or_else(keys));
            ticks.take_while(|tick| *tick < self.end).map(move |tick| Mark {
                tick,
                what: what.clone(),
                cause: Cause::Event,
            })
        });
        gestures.chain(events).collect()
    }
}

pub fn describe(change: &Change, scenario: &Scenario) -> (String, Cause) {
    match change {
        Change::Stroke(stroke) => {
            let species = stroke.sample.as_ref().and_then(|sample| sample.name.clone());
            let brush = || scenario.brushes().into_iter().nth(stroke.brush).map(|brush| brush.name);
            (species.or_else(brush).unwrap_or_default(), Cause::Paint)
        }
        Change::Stamp { .. } => ("Stamp".to_owned(), Cause::Paint),
        Change::Clear => ("Clear".to_owned(), Cause::Paint),
        Change::Set { name, value, .. } => {
            (format!("{name} = {}", value.chars().take(24).collect::<String>()), Cause::Rule)
        }
        Change::Reseed(_) => ("another seed".to_owned(), Cause::Rule),
    }
}
