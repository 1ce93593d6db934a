//! A pane's timeline, which may go on past the present, and the cursor that says where its world is meant to be.

use std::sync::Arc;

use crate::experiment::Source;
use crate::io::TemporarySnapshot;
use crate::io::my_worlds::Position;
use crate::model::Scenario;
use crate::sim::{Command, Entry, Id, Timeline};
use crate::viewer::messages::{Cause, Mark};
use crate::viewer::series::Series;

/// The most marks for one event that recurs.
const MOST_MARKS: usize = 40;

pub struct Origin {
    pub serial: Id,
    /// With its seed.
    pub source: Source,
    pub tick: u64,
    /// All that led to the source's world, if that is known.
    pub past: Option<Arc<Timeline>>,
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
    pub fn position(self) -> Position {
        Position { tick: self.tick, applied: self.applied }
    }
}

#[derive(Clone)]
pub struct PaneTimeline {
    pub origin: Arc<Origin>,
    /// Its item in My worlds. Undo stays with the item, and a fork starts another.
    pub item: Id,
    /// It starts where the source does, and goes on past `wanted` after a rewind.
    commands: Timeline,
    /// Where the world is meant to be. What lies beyond stays until there is another edit.
    pub wanted: Cursor,
    /// The furthest tick that it has reached.
    pub end: u64,
    /// The same since it was opened, which is less for a world from My worlds.
    pub reached: u64,
    pub series: Arc<Series>,
    pub shares: Arc<Series>,
}

impl PaneTimeline {
    pub fn from(origin: Origin) -> Self {
        let wanted = Cursor { tick: origin.tick, applied: 0, last: origin.serial };
        Self {
            commands: Timeline::new(origin.source.scenario.clone()),
            origin: Arc::new(origin),
            item: Id::fresh(),
            wanted,
            end: wanted.tick,
            reached: wanted.tick,
            series: Arc::default(),
            shares: Arc::default(),
        }
    }

    /// The entries on the way to the wanted cursor.
    pub fn entries(&self) -> &[Arc<Entry>] {
        &self.commands.entries()[..self.wanted.applied]
    }

    /// Those entries, and any that lie ahead after a rewind.
    pub fn all_entries(&self) -> &[Arc<Entry>] {
        self.commands.entries()
    }

    /// `None` unless the timeline has such a moment.
    pub fn cursor_at(&self, Position { tick, applied }: Position) -> Option<Cursor> {
        let (before, after) = self.all_entries().split_at_checked(applied)?;
        let earliest = before.last().map_or(self.origin.tick, |entry| entry.tick);
        (tick >= earliest && after.first().is_none_or(|next| tick <= next.tick)).then(|| self.cursor(tick, applied))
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
        Arc::make_mut(&mut self.series).note_edit(tick);
        Arc::make_mut(&mut self.shares).note_edit(tick);
        (self.end, self.reached) = (tick, tick);
    }

    /// Takes the commands of a picture, a link or a kept world, which start at the origin, and aims at `tick`.
    pub fn take_on(&mut self, commands: Timeline, tick: u64) {
        self.commands = commands;
        self.aim_at(tick);
    }

    /// Whether `cursor` lies on the timeline, before or after the wanted one.
    pub fn holds(&self, cursor: Cursor) -> bool {
        self.cursor_at(cursor.position()) == Some(cursor)
    }

    /// Whether `cursor` lies on the way to the wanted one.
    pub fn passes(&self, cursor: Cursor) -> bool {
        self.holds(cursor) && cursor.applied <= self.wanted.applied && cursor.tick <= self.wanted.tick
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
        let is_rewrite = |entry: &&Arc<Entry>| matches!(entry.command, Command::Rewrite { .. });
        let present_rules = self.entries().iter().filter(is_rewrite).count();
        let mut rewrites = 0;
        let gestures = self.commands.entries().chunk_by(|entry, next| entry.gesture == next.gesture).map(|applied| {
            rewrites += applied.iter().filter(is_rewrite).count();
            let (what, cause) = match &applied[applied.len() - 1].command {
                // Other rules may have had other brushes.
                Command::Stroke(_) if rewrites != present_rules => ("Paint".to_owned(), Cause::Paint),
                command => describe(command, scenario),
            };
            Mark { tick: applied[0].tick, what, cause }
        });
        let events = scenario.events.iter().flat_map(|event| {
            let end = event.until.map_or(self.end, |until| until.min(self.end));
            let lately =
                event.every.map_or(0, |every| end.saturating_sub(every.get().saturating_mul(MOST_MARKS as u64)));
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
        Command::Rewrite { .. } => ("A change to the rules".to_owned(), Cause::Rule),
        Command::Write(_) | Command::Import { .. } | Command::Number(_) => {
            ("Cells from a program".to_owned(), Cause::Paint)
        }
    }
}
