//! What each request does.

use std::collections::HashSet;
use std::path::Path;

use super::kept::Kept;
use super::timeline::{Cursor, PaneTimeline};
use super::{Pane, Worker};
use crate::Result;
use crate::error::refuse;
use crate::files::output::Output;
use crate::files::paths;
use crate::io::{Provenance, link};
use crate::model::Cells;
use crate::sim::Id;
use crate::viewer::messages::{Description, Report, Request, Sharing};
use crate::viewer::model_panels::Patterns;
use crate::world::{Rect, Site};

/// What files hold.
#[derive(Default)]
pub struct Saved {
    pub cursors: HashSet<Cursor>,
    paint: HashSet<Id>,
}

impl Saved {
    /// Notes that a file or a link holds the timeline's wanted cursor.
    pub fn add(&mut self, timeline: &PaneTimeline) {
        self.cursors.insert(timeline.wanted);
        self.paint.extend(timeline.paint());
    }

    pub fn lacks_paint_of(&self, timeline: &PaneTimeline) -> bool {
        timeline.paint().is_some_and(|paint| !self.paint.contains(&paint))
    }
}

impl Worker {
    pub(super) fn carry_out(&mut self, request: Request) -> Result<()> {
        match request {
            Request::Drawn => self.window_is_ready = true,
            Request::Speed(speed) => self.pacer.set_speed(speed),
            Request::Look(look) => self.look(look),
            Request::Overlay(wanted) => self.subscribe(|subscriptions| subscriptions.overlay = wanted),
            Request::Highlight(name) => self.subscribe(|subscriptions| subscriptions.highlighted = name),
            Request::StopInspecting => self.subscribe(|subscriptions| subscriptions.inspected = None),
            Request::Open { source, make_room } => self.open(*source, make_room)?,
            Request::Reopen(opened) => self.reopen(&opened)?,
            Request::Touch => self.touch(),
            Request::Flush => self.flush(),
            Request::Deleted(item) => {
                let timelines = self.panes.iter().map(|pane| &pane.playback.timeline).filter(|it| it.item == item);
                self.kept.extend(timelines.map(|timeline| (item, Kept::untouched(timeline, None))));
            }
            Request::SnapshotLost(file) => self.kept.values_mut().for_each(|kept| kept.lose_snapshot(&file)),
            Request::Undo => self.undo()?,
            Request::Redo => self.redo()?,
            Request::Seek(tick) => self.seek(|_| tick)?,
            Request::StepBack => self.seek(|tick| tick.saturating_sub(1))?,
            Request::Return => self.return_to_bookmark()?,
            Request::Step => {
                self.touch();
                self.run_ticks(1)?;
            }
            Request::Edit { edit, gesture } => self.edit(&edit, gesture)?,
            Request::Fork(alternatives) => self.while_busy("Copying the world", |this| this.fork(&alternatives))?,
            Request::Keep(position) => self.keep(position)?,
            Request::Bookmark => self.set_bookmark()?,
            Request::Share => self.share()?,
            Request::Halt => self.halt(),
            Request::Describe(reply) if !self.panes.is_empty() => _ = reply.send(self.describe()?),
            Request::Describe(_) => {}
            Request::Inspect { site, reach } => self.inspect(site, reach)?,
            Request::Pick => self.pick()?,
            Request::Save { path, part } => self.while_busy("Saving", |this| this.save(&path, part))?,
            Request::Copy(part) => {
                let (write, mut text) = (self.patterns()?.write, Vec::new());
                write(&mut self.focused()?.playback.world, Some(part), &mut text, Path::new("the clipboard"))?;
                self.shared.report(Report::Copied(String::from_utf8_lossy(&text).into_owned()));
            }
            Request::FindExtent => match (self.patterns()?.extent)(&mut self.focused()?.playback.world)? {
                Some(extent) => self.shared.report(Report::Extent(extent)),
                None => self.shared.tell("Nothing is alive".to_owned()),
            },
            Request::SaveCell(site) => {
                let focus = self.focus();
                if let Some(pane) = self.panes.get_mut(focus) {
                    let cell = pane.inspect(site)?.cell;
                    let path = self.recorder.save_cell(&pane.playback.world, &cell, site)?;
                    self.shared.tell(format!("Wrote {}", path.display()));
                }
            }
            Request::Screenshot => self.screenshot()?,
            Request::ToggleRecording if self.recorder.frames().is_some() => self.stop_recording()?,
            Request::ToggleRecording => self.start_recording()?,
        }
        Ok(())
    }

    fn subscribe(&mut self, change: impl FnOnce(&mut super::Subscriptions)) {
        change(&mut self.subscriptions);
        self.panes.iter_mut().for_each(Pane::refresh_now);
    }

    fn patterns(&mut self) -> Result<&'static Patterns> {
        let pane = self.focused()?;
        let Some(patterns) = &pane.model_panels.patterns else {
            refuse!("a {} world has no patterns", pane.playback.world.scenario().model())
        };
        Ok(patterns)
    }

    fn inspect(&mut self, site: Site, reach: u32) -> Result<()> {
        let playback = &mut self.focused()?.playback;
        let (size, origin) = (playback.world.scenario().size(), playback.timeline.origin.serial);
        size.check_holds(site.into())?;
        let cells = playback.world.read_chunk(Rect::from(site).grown(reach, size))?;
        let nearest = cells.occupied().min_by_key(|it| it.x.abs_diff(site.x).pow(2) + it.y.abs_diff(site.y).pow(2));
        self.subscribe(|subscriptions| subscriptions.inspected = Some((origin, nearest.unwrap_or(site))));
        Ok(())
    }

    fn pick(&mut self) -> Result<()> {
        let Some((_, site)) = self.subscriptions.inspected else { return Ok(()) };
        let record = self.focused()?.playback.world.sample(site)?;
        if Cells::is_empty_record(&record) {
            self.shared.tell("That site is empty. Pick a cell.".to_owned());
        } else {
            self.shared.report(Report::Picked(record.into()));
        }
        Ok(())
    }

    fn save(&mut self, path: &Path, part: Option<Rect>) -> Result<()> {
        let is_named = |patterns: &&Patterns| paths::extension(path).as_deref() == Some(patterns.extension);
        let patterns = self.patterns().ok().filter(|patterns| part.is_some() || is_named(patterns));
        let playback = &mut self.focused()?.playback;
        match patterns {
            Some(patterns) => {
                Output::now(path)?.write(|file, path| (patterns.write)(&mut playback.world, part, file, path))?
            }
            None => playback.world.save(path)?,
        }
        if part.is_none() {
            let timeline = playback.timeline.clone();
            self.saved.add(&timeline);
        }
        self.panes.iter_mut().for_each(Pane::refresh_now);
        self.shared.tell(format!("Saved {}", path.display()));
        Ok(())
    }

    fn describe(&mut self) -> Result<Description> {
        let world = &mut self.focused()?.playback.world;
        let (population, digest) = (world.statistics()?.population(), world.digest()?);
        Ok(Description { tick: world.tick(), population, digest, backend: world.backend() })
    }

    fn share(&mut self) -> Result<()> {
        let provenance = Provenance::of(&mut self.focused()?.playback.world)?;
        let sharing = match link::fragment_for(&provenance, &self.config.registry) {
            Some(fragment) => Sharing::Link(format!("{}#{fragment}", self.config.site)),
            None if provenance.is_whole() => Sharing::TooLong,
            None => Sharing::Unlogged,
        };
        self.shared.report(Report::Shared(sharing));
        Ok(())
    }

    fn screenshot(&mut self) -> Result<()> {
        let focus = self.focus();
        if let Some(pane) = self.panes.get_mut(focus)
            && let Some((look, shading)) = pane.shading(&self.subscriptions)?
        {
            self.shared.tell(self.recorder.screenshot(&mut pane.playback.world, &shading, look.camera)?);
        }
        Ok(())
    }

    fn start_recording(&mut self) -> Result<()> {
        let focus = self.focus();
        let Some((pane, look)) = self.panes.get_mut(focus).zip(self.subscriptions.look) else { return Ok(()) };
        // Counted as a change, so that the first frame is taken at once.
        let path = self.recorder.start(&pane.change().world, look.camera)?;
        self.framed_tick = None;
        self.shared.tell(format!("Recording to {}", path.display()));
        Ok(())
    }

    pub(super) fn stop_recording(&mut self) -> Result<()> {
        self.shared.publish(|status| status.recorded = None);
        if let Some(path) = self.recorder.stop()? {
            self.shared.tell(format!("Wrote {}", path.display()));
        }
        Ok(())
    }
}
