//! What each command does.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::{Showing, Worker};
use crate::error::refuse;
use crate::experiment::{Source, Watcher};
use crate::model::Cells;
use crate::sim::Simulation;
use crate::viewer::messages::{Command, Edit, Notice, Shared};
use crate::viewer::series::Series;
use crate::{Error, Result, text};

/// A snapshot in a temporary folder, since a world may be far larger than the host's memory.
pub struct Bookmark {
    folder: tempfile::TempDir,
    series: Arc<Series>,
    had_unsaved_edits: bool,
}

const BOOKMARK_FILE: &str = "bookmark.cells";

/// Shows how far a picture's world has been rebuilt.
struct Rebuilding<'a>(&'a Shared, u64);

impl Watcher for Rebuilding<'_> {
    fn begin(&mut self, _: &str, _: &Simulation, end: u64) {
        self.1 = end;
    }

    fn note(&mut self, message: &str) {
        self.0.publish(|status| status.notices.push(Notice { text: message.to_owned(), is_error: false }));
    }

    fn carry_on(&mut self, world: &Simulation) -> bool {
        let (done, all) = (text::grouped(world.tick()), text::grouped(self.1));
        self.0.publish(|status| status.busy = Some(format!("Rebuilding: tick {done} of {all}")));
        !self.0.closing.load(Ordering::Relaxed)
    }
}

impl Worker {
    pub(super) fn carry_out(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Drawn => self.window_is_ready = true,
            Command::Speed(speed) => self.pace.set_speed(speed),
            Command::Open { source, make_room } => self.open(&source, make_room, Arc::default())?,
            Command::Step => self.open_world()?.change().advance(1)?,
            Command::Set(name, value) => self.open_world()?.change().set(name, value)?,
            Command::Edit(edit) => self.edit(&edit)?,
            Command::Look(look) => {
                if let Some(showing) = self.showing.as_mut().filter(|showing| showing.shown.serial == look.serial) {
                    showing.set_look(look);
                }
            }
            Command::Inspect(site) => {
                let showing = self.open_world()?;
                showing.inspected = site.filter(|site| showing.world.scenario().size().rect().contains(*site));
                showing.survey_now();
            }
            Command::Pick(site) => {
                let sample = self.open_world()?.world.sample(site)?;
                if Cells::is_empty_record(&sample) {
                    self.tell("That site is empty. Pick a cell.".to_owned());
                } else {
                    self.shared.publish(|status| status.sample = Some(Arc::new(sample.into())));
                }
            }
            Command::Hold(sample) => self.shared.publish(|status| status.sample = Some(Arc::new(sample))),
            Command::SaveCell(site) => {
                if let Some(Showing { world, .. }) = &mut self.showing {
                    let path = self.recorder.save_cell(world, site)?;
                    self.tell(format!("Wrote {}", path.display()));
                }
            }
            Command::Overlay(wanted) => {
                let showing = self.open_world()?;
                showing.wants_overlay = wanted;
                showing.survey_now();
            }
            Command::Save(path) => {
                self.save("Saving", &path)?;
                self.shared.publish(|status| status.clean_at = Some(self.edits_done));
                self.tell(format!("Saved {}", path.display()));
            }
            Command::Screenshot => {
                if let Some(Showing { world, look: Some(look), .. }) = &mut self.showing {
                    let path = self.recorder.screenshot(world, *look)?;
                    self.tell(format!("Wrote {}", path.display()));
                }
            }
            Command::ToggleRecording if self.recorder.frames().is_some() => self.stop_recording()?,
            Command::ToggleRecording => self.start_recording()?,
            Command::Bookmark => self.set_bookmark()?,
            Command::Return => self.return_to_bookmark()?,
        }
        Ok(())
    }

    fn edit(&mut self, edit: &Edit) -> Result<()> {
        self.edits_done += 1;
        let world = self.open_world()?.change();
        match edit {
            Edit::Stroke(stroke) => world.apply(stroke),
            Edit::Stamp(pattern, site) => world.stamp(pattern, *site),
            Edit::Clear => {
                world.clear().map(|()| self.shared.publish(|status| status.clean_at = Some(self.edits_done)))
            }
        }
    }

    fn while_busy<T>(&mut self, what: &str, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.shared.publish(|status| status.busy = Some(what.to_owned()));
        let outcome = work(self);
        self.shared.publish(|status| status.busy = None);
        outcome
    }

    fn save(&mut self, what: &str, path: &Path) -> Result<()> {
        self.while_busy(what, |this| this.open_world()?.world.save(path))
    }

    /// The present world stays unless the new one starts, or the present one has to make room for it.
    fn open(&mut self, source: &Source, make_room: bool, series: Arc<Series>) -> Result<()> {
        let world = self.while_busy("Building the world", |this| {
            let start =
                |this: &Self| source.start_in(this.processor.clone(), &this.options, &mut Rebuilding(&this.shared, 0));
            let bytes = |scenario: &crate::Scenario| scenario.bytes(&this.processor, this.options.band_rows);
            let present = this.showing.as_ref().map(|showing| bytes(showing.world.scenario()));
            let is_no_larger = |present| bytes(&source.scenario).is_ok_and(|wanted| wanted <= present);
            let may_replace = present.transpose()?.is_some_and(|present| make_room || is_no_larger(present));
            match start(this) {
                Err(Error::TooLarge(_)) if may_replace => {
                    source.verify()?;
                    this.showing = None;
                    this.shared.publish(|status| status.world = None);
                    // The device lets go of memory only when it next finishes something.
                    pollster::block_on(this.gpu.finish(this.gpu.encoder()))?;
                    start(this)
                }
                outcome => outcome,
            }
        })?;
        self.worlds_opened += 1;
        let model = world.scenario().model();
        self.shared.publish(|status| {
            (status.clean_at, status.bookmarked_at) = (Some(self.edits_done), None);
            // A sample is a record of one model.
            if status.world.as_ref().is_none_or(|old| old.scenario.model() != model) {
                status.sample = None;
            }
        });
        let addon = self.catalogue.addon(world.scenario());
        self.showing = Some(Showing::new(world, addon, self.worlds_opened, series));
        Ok(())
    }

    fn set_bookmark(&mut self) -> Result<()> {
        let folder =
            tempfile::Builder::new().prefix("cellarium-").tempdir().map_err(Error::writing(&std::env::temp_dir()))?;
        self.save("Setting the bookmark", &folder.path().join(BOOKMARK_FILE))?;
        let had_unsaved_edits = self.shared.status().clean_at != Some(self.edits_done);
        let showing = self.open_world()?;
        let (tick, series) = (showing.world.tick(), Arc::clone(&showing.shown.series));
        self.bookmark = Some(Bookmark { folder, series, had_unsaved_edits });
        self.shared
            .publish(|status| (status.bookmark_tick, status.bookmarked_at) = (Some(tick), Some(self.edits_done)));
        self.tell(format!("Bookmarked tick {}", text::grouped(tick)));
        Ok(())
    }

    fn return_to_bookmark(&mut self) -> Result<()> {
        let Some(Bookmark { folder, series, had_unsaved_edits }) = &self.bookmark else {
            refuse!("there is no bookmark yet")
        };
        let clean_at = (!had_unsaved_edits).then_some(self.edits_done);
        self.open(
            &Source::from_file(&self.catalogue.registry, &folder.path().join(BOOKMARK_FILE))?,
            true,
            Arc::clone(series),
        )?;
        self.shared.publish(|status| (status.clean_at, status.bookmarked_at) = (clean_at, Some(self.edits_done)));
        Ok(())
    }

    fn start_recording(&mut self) -> Result<()> {
        let Some(showing) = &mut self.showing else { return Ok(()) };
        let Some(look) = showing.look else { return Ok(()) };
        // Counted as a change, so that the first frame is taken at once.
        let path = self.recorder.start(showing.change(), look)?;
        self.framed_tick = None;
        self.tell(format!("Recording to {}", path.display()));
        Ok(())
    }

    pub(super) fn stop_recording(&mut self) -> Result<()> {
        self.shared.publish(|status| status.recorded = None);
        if let Some(path) = self.recorder.stop()? {
            self.tell(format!("Wrote {}", path.display()));
        }
        Ok(())
    }
}
