//! Taking in what the world's thread has said.

use super::App;
use crate::Error;
use crate::model::{About, Scenario, Stroke};
use crate::sim::Id;
use crate::viewer::action::{Action, Tool};
use crate::viewer::messages::{Notice, PaneStatus, Report, Request, Sharing, Topic};
use crate::viewer::navigation::Navigation;
use crate::viewer::panels::{self, Copying, Dialog};

const MOST_NOTICES: usize = 4;

impl App {
    pub(super) fn take_status(&mut self, context: &egui::Context) {
        let (drawn, panes) = (self.status.frame, self.status.worlds.len());
        self.status = self.worker.status();
        if self.status.frame != drawn {
            self.worker.send(Request::Drawn);
        }
        if self.controls.focus >= self.status.worlds.len() {
            self.controls.focus = 0;
        }
        // After a fork, the editor stays with the world that has its text.
        if self.status.worlds.len() > panes && !self.rules.is_applied() {
            let has_text = |shown: &PaneStatus| shown.scenario.about().text() == Some(self.rules.text());
            self.controls.focus = self.status.worlds.iter().position(has_text).unwrap_or(self.controls.focus);
        }
        if let Some(shown) = self.shown().filter(|shown| Some(shown.origin) != self.opened.1) {
            let (whole, has_run) = (shown.whole, shown.wanted_tick > shown.scenario.first_tick());
            self.meet(shown.scenario.clone(), shown.origin);
            self.scene.navigation.find_cells(whole, has_run);
        } else if let Some(shown) = self.shown().filter(|it| !it.scenario.about().is_same_as(self.opened.0.about())) {
            self.meet(shown.scenario.clone(), shown.origin);
        }
        if let Some(whole) = self.shown().map(|shown| shown.whole) {
            self.scene.navigation.set_whole(whole);
        }
        for report in std::mem::take(&mut self.status.reports) {
            self.hear(report);
            // A notice finds its place only once it has been measured.
            context.request_repaint();
        }
        self.notices.retain(|(notice, since)| notice.fault.is_some() || self.now - since < panels::NOTICE_SECONDS);
    }

    fn hear(&mut self, report: Report) {
        match report {
            Report::Notice(notice) => {
                self.point_out_fault(&notice);
                self.post(notice);
            }
            #[cfg(desktop)]
            Report::FileSaved(text) => self.take_saved_file(&text),
            Report::Worked(topic) => self.dismiss_errors(topic),
            Report::Halted => (self.controls.paused, self.is_paused_for_opening) = (true, false),
            Report::Picked(sample) => {
                self.hold(sample);
                self.tell("Picked. The brush now paints copies of that cell.".to_owned());
            }
            Report::Released(Stroke { to: site, width, sample, .. }) => {
                let navigation = &mut self.scene.navigation;
                if !navigation.camera.visible(navigation.world).contains(site) {
                    navigation.centre_on([site.x, site.y].map(f64::from));
                }
                self.scene.flash(site, width, self.now);
                let name = sample.and_then(|sample| sample.name).unwrap_or_else(|| "it".to_owned());
                self.tell(format!("Released {name}. Paint to release more."));
            }
            Report::Copied(pattern) => {
                self.hold_pasted(&pattern);
                self.act(Action::Copy(pattern));
            }
            Report::Shared(sharing) => {
                if let Sharing::Link(link) = &sharing {
                    self.act(Action::Copy(link.clone()));
                }
                self.dialogs = vec![Dialog::Shared(sharing, Copying::Pending)];
            }
            Report::Listed => self.offer_what_was_sought(),
            Report::Opened(opened) => self.take_opened(opened),
            Report::Flushed => self.leave_or_ask(),
            Report::SnapshotLost(file) => self.worker.send(Request::SnapshotLost(file)),
            Report::Extent(extent) => {
                let (world, margin) = (self.scene.navigation.world, 4 + extent.width.max(extent.height) / 10);
                self.scene.navigation.fit(extent.grown(margin, world));
            }
        }
    }

    fn post(&mut self, notice: Notice) {
        self.notices.retain(|(old, _)| *old != notice);
        self.notices.push((notice, self.now));
        self.notices.drain(..self.notices.len().saturating_sub(MOST_NOTICES));
    }

    pub(super) fn tell(&mut self, text: String) {
        self.post(Notice::news(text));
    }

    pub(super) fn report_error(&mut self, topic: Topic, error: &Error) {
        self.post(Notice::of_error(topic, error));
    }

    /// Another world ends every complaint about the last, though not that a file is missing.
    pub(super) fn dismiss_errors(&mut self, topic: Topic) {
        let is_gone = |fault: Topic| match topic {
            Topic::Opening => ![Topic::Writing, Topic::Keeping].contains(&fault),
            Topic::Rules | Topic::Time => fault == topic || fault == Topic::Running,
            _ => fault == topic,
        };
        self.notices.retain(|(notice, _)| !notice.fault.is_some_and(is_gone));
    }

    /// Keeps the colours and the brush that have the same names in another text of the world's model file.
    fn meet_rules(&mut self, scenario: &Scenario) {
        let (before, about) = (&self.opened.0, scenario.about());
        let color = before.about().colors.get(self.controls.color_mode).filter(|_| self.controls.color_mode > 0);
        self.controls.color_mode = about.color_mode(color.map(|mode| mode.name)).unwrap_or(0);
        if let Tool::Brush(position) = self.controls.tool {
            let held = before.brushes().into_iter().nth(position).map(|brush| brush.name);
            let found = scenario.brushes().iter().position(|brush| Some(&brush.name) == held.as_ref());
            self.controls.tool = found.map_or(Tool::Inspect, Tool::Brush);
        }
        let layout = |about: &About| Vec::from_iter(about.fields.iter().map(|it| (it.name, it.kind, it.count)));
        self.hand.sample.take_if(|_| layout(about) != layout(before.about()));
        let [old, new] = [before, scenario].map(|it| it.about().looks.opening(it).ticks_per_second);
        if old != new {
            self.controls.speed = new;
        }
        self.opened.0 = scenario.clone();
    }

    /// A restart, a return to the bookmark or a change to the rules keeps the camera, the speed and the tool.
    fn meet(&mut self, scenario: Scenario, origin: Id) {
        self.rules.follow(scenario.about());
        let before = &self.opened.0;
        if scenario.model() == before.model() && scenario.size() == before.size() && scenario.about().code.is_some() {
            self.meet_rules(&scenario);
        }
        let ((before, last), about) = (&self.opened, scenario.about());
        let (opening, is_first) = (about.looks.opening(&scenario), last.is_none());
        let is_another_model = !about.is_same_as(before.about());
        if is_first
            || is_another_model
            || scenario.size() != before.size()
            || opening != before.about().looks.opening(before)
        {
            self.scene.navigation = Navigation::new(scenario.size());
            self.scene.navigation.fit(opening.sites);
            self.controls.selection = None;
            self.controls.speed =
                if is_first && self.controls.speed != 0.0 { self.controls.speed } else { opening.ticks_per_second };
        }
        if is_first || is_another_model || scenario.brushes() != before.brushes() {
            let inspecting = (Tool::Inspect, (scenario.size().width() / 32).clamp(1, 64));
            (self.controls.tool, self.controls.brush_width) =
                about.tools.first_brush().map_or(inspecting, |(brush, width)| (Tool::Brush(brush), width));
        }
        if is_another_model {
            // Two model files may share a name, and a cell of one would not fit the other.
            let hand = self.other_hands.remove(about.name).filter(|_| about.code.is_none()).unwrap_or_default();
            self.other_hands.insert(before.model(), std::mem::replace(&mut self.hand, hand));
            self.controls.color_mode = 0;
        }
        self.opened = (scenario, Some(origin));
    }
}
