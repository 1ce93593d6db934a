//! What the worker knows of one world's item in My worlds, and how that item is made.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use super::keyframes::most_bytes;
use super::pane::{Pane, Subscriptions};
use super::playback::Playback;
use super::sampling;
use super::timeline::{self, Cursor, PaneTimeline};
use crate::error::refuse;
use crate::exec::gpu::drivers;
use crate::files::paths;
use crate::io::my_worlds::{self, Content, Item, KeptSnapshot, KeptWorld, Position, Staged, Store, Thumbnail};
use crate::model::Registry;
use crate::render::{FrameSize, Picture};
use crate::sim::{Id, Timeline};
use crate::viewer::messages::Unwritten;
use crate::viewer::widgets::as_title;
use crate::world::{Fingerprint, Shading};
use crate::{Result, io, text};

/// Guesses that stand until there are measurements.
const SECONDS_PER_SITE: f64 = 1e-8;
const SECONDS_PER_BYTE: f64 = 1e-9;

/// All that tells whether an item is out of date.
#[derive(Clone, Copy, PartialEq)]
pub struct State {
    pub cursor: Cursor,
    /// The last command of the whole timeline, which may lie ahead of the cursor.
    pub last_edit: Option<Id>,
    /// Whether a file or a link holds the world at the cursor, and no edit lies ahead, which such a file would lack.
    pub is_saved: bool,
}

impl State {
    pub fn of(timeline: &PaneTimeline, is_cursor_saved: bool) -> Self {
        let is_saved = is_cursor_saved && timeline.wanted.applied == timeline.all_entries().len();
        Self { cursor: timeline.wanted, last_edit: timeline.all_entries().last().map(|entry| entry.id), is_saved }
    }

    /// Whether more than ticks lie between the two.
    pub fn is_edited(self, later: Self) -> bool {
        self.last_edit != later.last_edit
    }
}

pub struct Kept {
    pub opened: State,
    /// A world that is not touched is not kept.
    pub is_touched: bool,
    /// Set for a link or a picture that took long to catch up. It is kept as it is.
    pub was_costly: bool,
    pub watched_since: Option<Instant>,
    /// The latest state, and since when it has been so.
    pub seen: (State, Instant),
    pub written: Option<State>,
    pub next_timeline: Instant,
    /// The state at the last thumbnail, when a snapshot was considered too.
    pub pictured: Option<State>,
    pub pictured_at: Instant,
    /// After a snapshot is lost, the next waits until then, and twice as long each time.
    pub retry_at: Instant,
    retry_after: Duration,
    pub unwritten: Option<Unwritten>,
    pub thumbnail: Thumbnail,
    title: Option<String>,
    link: Option<Fingerprint>,
    /// In order along the timeline. Their own positions are not kept up to date.
    pub snapshots: Vec<(Cursor, KeptSnapshot)>,
    seconds_per_tick: Option<f64>,
    seconds_per_byte: f64,
}

impl Kept {
    pub fn untouched(timeline: &PaneTimeline, link: Option<Fingerprint>) -> Self {
        let (opened, now) = (State::of(timeline, true), Instant::now());
        Self {
            opened,
            is_touched: false,
            was_costly: false,
            watched_since: None,
            seen: (opened, now),
            written: None,
            next_timeline: now,
            pictured: None,
            pictured_at: now,
            retry_at: now,
            retry_after: Duration::from_secs(1),
            unwritten: None,
            thumbnail: Thumbnail::default(),
            title: None,
            link,
            snapshots: Vec::new(),
            seconds_per_tick: None,
            seconds_per_byte: SECONDS_PER_BYTE,
        }
    }

    /// Opening an item changes nothing in it.
    pub fn reopened(timeline: &PaneTimeline, item: &Item, snapshots: Vec<(Cursor, KeptSnapshot)>) -> Self {
        let untouched = Self::untouched(timeline, item.link);
        let is_complete = !item.thumbnail.is_empty() && snapshots.len() == item.snapshots().len();
        Self {
            is_touched: true,
            written: Some(untouched.opened),
            pictured: is_complete.then_some(untouched.opened),
            thumbnail: item.thumbnail.clone(),
            title: Some(item.title.clone()),
            snapshots,
            seconds_per_tick: item
                .world()
                .map(|world| world.nanoseconds_per_tick as f64 / 1e9)
                .filter(|seconds| *seconds > 0.0),
            ..untouched
        }
    }

    /// For a world that goes on from this one as an item of its own, before its first edit is made.
    pub fn forked(&self, timeline: &PaneTimeline) -> Self {
        let (title, snapshots) = (self.title.clone(), self.snapshots.clone());
        Self { title, snapshots, seconds_per_tick: self.seconds_per_tick, ..Self::untouched(timeline, self.link) }
    }

    /// Whether an edit at the present would cut off later edits, or ticks that took longer than `worth_keeping`.
    pub fn has_future(&self, playback: &Playback, worth_keeping: Duration) -> bool {
        let timeline = &playback.timeline;
        let seconds_per_tick = playback.seconds_per_tick().or(self.seconds_per_tick).unwrap_or(0.0);
        let seconds = timeline.end.saturating_sub(timeline.wanted.tick) as f64 * seconds_per_tick;
        timeline.wanted.applied < timeline.all_entries().len() || seconds > worth_keeping.as_secs_f64()
    }

    pub fn lose_snapshot(&mut self, file: &str) {
        if self.snapshots.extract_if(.., |(_, snapshot)| snapshot.file == file).count() > 0 {
            (self.pictured, self.retry_at) = (None, Instant::now() + self.retry_after);
            self.retry_after = self.retry_after.saturating_mul(2);
        }
    }

    /// Takes in the world's pace, and lets go of snapshots that an edit has left off its timeline.
    pub fn follow(&mut self, playback: &Playback) {
        self.seconds_per_tick = playback.seconds_per_tick().or(self.seconds_per_tick);
        self.snapshots.retain(|(cursor, _)| playback.timeline.holds(*cursor));
    }

    pub fn seconds_for_snapshot(&self, pane: &Pane) -> f64 {
        self.seconds_per_byte * most_bytes(&pane.playback.world) as f64
    }

    /// A failure leaves the last one.
    pub fn take_thumbnail(&mut self, pane: &mut Pane, subscriptions: &Subscriptions) {
        let (width, height) = (Thumbnail::WIDTH, Thumbnail::HEIGHT);
        let picture = drivers::surviving_panics(|| {
            let Some((look, shading)) = pane.shading(subscriptions)? else { return Ok(None) };
            let (world, shading) = (&mut pane.playback.world, Shading { highlight: Vec::new(), ..shading });
            let sites = look.camera.visible(world.scenario().size());
            let picture = Picture::shaded(world, sites, &shading, FrameSize { width, height })?;
            Ok(image::RgbImage::from_raw(width, height, picture.rgb))
        });
        picture.iter().flatten().for_each(|picture| self.thumbnail = Thumbnail::of(picture));
    }

    /// It replaces the others, but for the furthest after a rewind, which spares computing the way back there.
    pub fn take_snapshot(&mut self, pane: &mut Pane, store: &Store) -> Result<Staged> {
        let (Playback { world, at, timeline, .. }, started) = (&mut pane.playback, Instant::now());
        let most = most_bytes(world);
        if most > Store::ROOM {
            refuse!("its cells may take {}, and there is room for {}", text::bytes(most), text::bytes(Store::ROOM));
        }
        let file = my_worlds::name_for_snapshot();
        let plots = Vec::from_iter(sampling::as_annex(timeline));
        let write = |to: &mut dyn Write| io::snapshot::write(world, &plots, to, Path::new(&file));
        let (staged, bytes) = drivers::surviving_panics(|| store.stage(&file, write))?;
        self.seconds_per_byte = started.elapsed().as_secs_f64() / most as f64;
        let furthest = self.snapshots.pop().filter(|(cursor, _)| cursor.position() > at.position());
        self.snapshots = [(*at, KeptSnapshot { file, at: at.position(), bytes })].into_iter().chain(furthest).collect();
        Ok(staged)
    }

    /// The timeline from the world's very start, if all of that is known and is not too long.
    fn whole_timeline(timeline: &PaneTimeline) -> Option<Timeline> {
        let mut whole = Timeline::clone(timeline.origin.past.as_ref()?);
        timeline.all_entries().iter().for_each(|entry| whole.push(Arc::clone(entry)));
        (!whole.is_too_large()).then_some(whole)
    }

    /// The world, with the timeline that is still to be packed for it.
    fn world(&self, timeline: &PaneTimeline) -> (KeptWorld, Timeline) {
        let whole = Self::whole_timeline(timeline);
        let first_tick = whole.as_ref().map(|whole| whole.origin.first_tick());
        let commands = whole.unwrap_or_else(|| {
            let skipped = self.snapshots.first().map_or(usize::MAX, |(cursor, _)| cursor.applied);
            let mut rest = Timeline::new(timeline.origin.source.scenario.clone());
            timeline.all_entries().iter().skip(skipped).for_each(|entry| rest.push(Arc::clone(entry)));
            rest
        });
        // The two timelines end alike, so commands are counted back from there.
        let position = |cursor: Cursor| {
            let ahead = timeline.all_entries().len() - cursor.applied;
            Position { tick: cursor.tick, applied: commands.entries().len().saturating_sub(ahead) }
        };
        let usable = self.snapshots.iter().filter(|_| first_tick.is_some() || timeline.passes(self.snapshots[0].0));
        let guess = || SECONDS_PER_SITE * commands.origin.fixed_sites() as f64;
        let world = KeptWorld {
            timeline: String::new(),
            first_tick,
            at: position(timeline.wanted),
            end: timeline.end,
            nanoseconds_per_tick: (1e9 * self.seconds_per_tick.unwrap_or_else(guess)) as u64,
            snapshots: usable
                .map(|(cursor, snapshot)| KeptSnapshot { at: position(*cursor), ..snapshot.clone() })
                .collect(),
        };
        (world, commands)
    }

    /// The world with no timeline, which is quick to make.
    pub fn outline(&self, timeline: &PaneTimeline) -> KeptWorld {
        self.world(timeline).0
    }

    pub fn item(&mut self, pane: &Pane, registry: &Registry) -> Item {
        let (timeline, scenario) = (&pane.playback.timeline, pane.playback.world.scenario());
        let (mut world, commands) = self.world(timeline);
        match io::timeline::pack(&commands) {
            Some(packed) => world.timeline = packed,
            None => (world.first_tick, world.snapshots) = (None, Vec::new()),
        }
        let mut summary = format!("{}, tick {}", scenario.size_in_words(), text::grouped(timeline.wanted.tick));
        if let Some(last) = commands.entries().last() {
            summary += &format!(". Last edit: {}", timeline::describe(&last.command, scenario).0);
        }
        let title = self.title.get_or_insert_with(|| title_of(timeline, registry)).clone();
        let mut item = Item::new(scenario.model(), title, summary, Content::World(world));
        (item.link, item.is_passing, item.thumbnail) =
            (self.link, commands.entries().is_empty(), self.thumbnail.clone());
        item
    }
}

/// The name of the file, the preset or the model that it began as.
fn title_of(timeline: &PaneTimeline, registry: &Registry) -> String {
    let source = &timeline.origin.source;
    if let Some(stem) = source.path.as_deref().and_then(|path| paths::stem(path).ok()) {
        return stem.to_owned();
    }
    let is_its =
        |name: &&str| registry.scenario(name).is_ok_and(|preset| preset.parameters == source.scenario.parameters);
    let preset = source.scenario.about().presets.iter().map(|preset| preset.name).find(is_its);
    as_title(preset.unwrap_or(source.scenario.about().stem()))
}
