//! A pane's timeline, which may go on past the present, and the cursor that says where its world is meant to be.

use std::sync::Arc;

use crate::experiment::{Replay, Source};
use crate::io::TemporarySnapshot;
use crate::model::{Scenario, Statistics};
use crate::sim::{Command, Entry, Id, Timeline};
use crate::viewer::messages::{Cause, Mark, Shares};
use crate::viewer::series::Series;

/// The most marks for one event that recurs.
const MOST_MARKS: usize = 40;

pub struct Origin {
    pub serial: Id,
    /// With its seed.
    pub source: Source,
    pub tick: u64,
    /// Set if the source is a temporary file: that file, and whether it holds edits that no other file does.
    pub temporary: Option<(TemporarySnapshot, bool)>,
}

/// Equal cursors hold equal worlds, on whatever timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cursor {
    pub tick: u64,
    /// How many of the timeline's commands have been applied.
    pub applied: usize,
    /// The id of the last of those, or else of the origin.
    pub last: Id,
}

impl Cursor {
    /// Orders two cursors on one timeline by how far along they are.
    pub fn progress(self) -> (u64, usize) {
        (self.tick, self.applied)
    }
}

#[derive(Clone)]
pub struct PaneTimeline {
    pub origin: Arc<Origin>,
    /// It starts where the source does, and goes on past `wanted` after a rewind.
    commands: Timeline,
    /// Where the world is meant to be. What lies beyond stays until there is another edit.
    pub wanted: Cursor,
    /// The furthest tick that it has reached.
    pub end: u64,
    pub label: String,
    pub series: Arc<Series<Statistics>>,
    pub shares: Arc<Series<Shares>>,
}

impl PaneTimeline {
    pub fn from(origin: Origin) -> Self {
        let wanted = Cursor { tick: origin.tick, applied: 0, last: origin.serial };
        Self {
            commands: Timeline::new(origin.source.scenario.clone()),
            origin: Arc::new(origin),
            wanted,
            end: wanted.tick,
            label: String::new(),
            series: Arc::default(),
            shares: Arc::default(),
        }
    }

    /// The entries on the way to the wanted cursor.
    pub fn entries(&self) -> &[Arc<Entry>] {
        &self.commands.entries()[..self.wanted.applied]
    }

    pub fn cursor(&self, tick: u64, applied: usize) -> Cursor {
        Cursor {
            tick,
            applied,
            last: self.commands.entries()[..applied].last().map_or(self.origin.serial, |entry| entry.id),
        }
    }

    pub fn beginning(&self) -> Cursor {
        self.cursor(self.origin.tick, 0)
    }

    /// Moves the wanted cursor to `tick`, after any commands of that tick.
    pub fn aim_at(&mut self, tick: u64) {
        self.wanted = self.cursor(tick, self.commands.entries().partition_point(|entry| entry.tick <= tick));
    }

    /// Puts an entry at the wanted cursor, instead of any that came after it.
    pub fn add(&mut self, entry: Arc<Entry>) {
        let Cursor { tick, applied, .. } = self.wanted;
        self.commands.truncate(applied);
        self.commands.push(entry);
        self.wanted = self.cursor(tick, applied + 1);
        self.end = tick;
    }

    /// Aims for the end of a picture's or a link's timeline, which starts at the origin.
    pub fn take_on(&mut self, replay: &Replay) {
        self.commands = Timeline::clone(&replay.timeline);
        self.aim_at(replay.end);
    }

    /// Whether `cursor` lies on the way to the wanted one.
    pub fn passes(&self, cursor: Cursor) -> bool {
        cursor.applied <= self.wanted.applied
            && cursor == self.cursor(cursor.tick, cursor.applied)
            && cursor.tick <= self.entries().get(cursor.applied).map_or(self.wanted.tick, |entry| entry.tick)
    }

    /// What tells the paint that is on the world from any other. `None` if there is none.
    pub fn paint(&self) -> Option<Id> {
        let mut taken = self.entries().iter().rev();
        match taken.find(|entry| !matches!(entry.command, Command::Configure { .. })) {
            Some(entry) => (entry.command != Command::Clear).then_some(entry.id),
            None => matches!(self.origin.temporary, Some((_, true))).then_some(self.origin.serial),
        }
    }

    /// One for each gesture, and for each time that an event has happened.
    pub fn marks(&self, scenario: &Scenario) -> Arc<[Mark]> {
        let gestures = self.commands.entries().chunk_by(|entry, next| entry.gesture == next.gesture).map(|applied| {
            let (what, cause) = describe(&applied[applied.len() - 1].command, scenario);
            Mark { tick: applied[0].tick, what, cause }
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

/// What the timeline's panel calls a command.
pub fn describe(command: &Command, scenario: &Scenario) -> (String, Cause) {
    match command {
        Command::Stroke(stroke) => {
            let species = stroke.sample.as_ref().and_then(|sample| sample.name.clone());
            let brush = || scenario.brushes().into_iter().nth(stroke.brush).map(|brush| brush.name);
            (species.or_else(brush).unwrap_or_default(), Cause::Paint)
        }
        Command::Stamp { .. } => ("Stamp".to_owned(), Cause::Paint),
        Command::Clear => ("Clear".to_owned(), Cause::Paint),
        Command::Configure { summary, .. } => (summary.clone(), Cause::Rule),
        Command::Write(_) | Command::Import { .. } | Command::Number(_) => {
            ("Cells from a program".to_owned(), Cause::Paint)
        }
    }
}
