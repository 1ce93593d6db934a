//! Applying changes to the text of the world's model file, from the editor, from My worlds or from the file itself.

use std::path::{Path, PathBuf};

use super::App;
use crate::Result;
use crate::io::my_worlds::KeptRules;
use crate::model::rewriting::Rewritten;
use crate::model::{Scenario, file};
use crate::sim::{Command, Id};
use crate::viewer::action::Action;
use crate::viewer::messages::{Edit, Notice, Request, Topic};
use crate::viewer::panels::{Dialog, Offer, OtherRules, Purpose, WhatIf};
use crate::viewer::rules::RulesAction;

const RESTART_QUESTION: &str = "Restart under the new rules?";

impl App {
    pub(super) fn has_editor_open(&self) -> bool {
        self.controls.shows_rules && self.scenario().about().code.is_some()
    }

    /// A model in Rust has no text, but the library may have it as a file.
    pub(super) fn toggle_rules(&mut self) {
        match self.model_panels().as_file {
            _ if self.scenario().about().code.is_some() => self.controls.shows_rules = !self.controls.shows_rules,
            Some(name) => {
                self.controls.shows_rules = true;
                self.act(Action::start(&self.worker.config, name));
            }
            None => self.tell(format!(
                "The rules of {} are built in. Those of the library, in the menu, can be changed.",
                self.scenario().model()
            )),
        }
    }

    pub(super) fn act_on_rules(&mut self, action: RulesAction) {
        let text = self.rules.text().to_owned();
        let outcome = match action {
            RulesAction::Type(typed) => {
                let kept = self.rules.take_typed(typed, self.now);
                return kept.into_iter().for_each(|(id, item)| self.worker.keep(id, item, || {}));
            }
            RulesAction::Revert => return self.rules.revert(),
            RulesAction::BringBack => return self.rules.bring_back(),
            RulesAction::Save => return self.ask_where_to_save_rules(text),
            RulesAction::Apply => self.apply_rules(&text),
            RulesAction::Restart => self.restart_under(&text).map(|restart| self.act(restart)),
            RulesAction::Compare => self.compare_rules(&text),
        };
        outcome.unwrap_or_else(|error| self.rules.point_out(&error));
    }

    /// It suggests the file that is followed, if there is one.
    fn ask_where_to_save_rules(&mut self, text: String) {
        let path = self.followed_path().map(PathBuf::from);
        path.iter().for_each(|path| self.remember_folder(path));
        let name = path.as_deref().and_then(|path| path.file_name()?.to_str()).unwrap_or(self.scenario().model());
        self.ask_for_file(Purpose::Rules(text), name.to_owned());
    }

    fn restart_under(&self, text: &str) -> Result<Action> {
        Ok(Action::Start { scenario: Box::new(self.start()?.rewritten(text)?.scenario), make_room: false })
    }

    /// Keeps the cells if they fit, and otherwise offers a restart.
    fn apply_rules(&mut self, text: &str) -> Result<()> {
        self.dialogs.retain(|dialog| !matches!(dialog, Dialog::Offer(offer) if offer.question == RESTART_QUESTION));
        self.dismiss_errors(Topic::Rules);
        match self.scenario().rewritten(text)? {
            Rewritten { cells: Err(why), .. } => self.offer_restart(text, &why)?,
            Rewritten { scenario, .. } => {
                self.rules_sent = scenario.about().text();
                let edit = Edit::Command(Command::rewrite_as(&scenario));
                self.worker.send(Request::Edit { edit, gesture: Id::fresh() });
            }
        }
        Ok(())
    }

    fn offer_restart(&mut self, text: &str, why: &str) -> Result<()> {
        let words = format!("The present cells cannot be kept, as {why}.");
        let accept = Some(self.restart_under(text)?);
        self.dialogs.push(Dialog::Offer(Box::new(Offer {
            question: RESTART_QUESTION,
            words,
            verb: "Restart",
            accept,
        })));
        Ok(())
    }

    fn compare_rules(&mut self, text: &str) -> Result<()> {
        match self.scenario().rewritten(text)?.cells {
            Err(why) => self.offer_restart(text, &why)?,
            Ok(_) => self.ask_what_if(),
        }
        Ok(())
    }

    pub(super) fn ask_what_if(&mut self) {
        self.dialogs = vec![Dialog::WhatIf(Box::new(WhatIf::new(self.scenario(), self.other_rules())))];
    }

    /// The editor's text if that could run in the world's place, or else the one that the world had before.
    fn other_rules(&self) -> Option<OtherRules> {
        let timeline = self.shown()?.history.timeline.as_ref();
        let earlier = timeline.and_then(|timeline| timeline.texts().nth_back(1));
        let typed = Some(self.rules.text()).filter(|_| !self.rules.is_applied());
        let candidates = [(typed, "The rules in the editor"), (earlier, "The rules before the last change")];
        candidates.into_iter().find_map(|(text, label)| {
            let Rewritten { scenario, cells } = self.scenario().rewritten(text?).ok()?;
            cells.is_ok().then(|| OtherRules { label, command: Command::rewrite_as(&scenario) })
        })
    }

    /// Shows a fault at its place, if the editor has the text that it is about.
    pub(super) fn point_out_fault(&mut self, notice: &Notice) {
        let is_about_editor = match notice.fault {
            Some(Topic::Rules) => self.rules_sent == Some(self.rules.text()),
            Some(Topic::Running) => self.rules.is_applied(),
            _ => false,
        };
        if is_about_editor && notice.span.is_some() {
            self.rules.point_at(notice.text.clone(), notice.span.clone());
        }
    }

    /// A world of that file takes the text into its editor. Otherwise one is started, on the text itself if that loads.
    pub(super) fn resume_rules(&mut self, id: Id, name: &str, KeptRules { text, running }: &KeptRules) -> Result<()> {
        let mut about = self.scenario().about();
        if self.shown().is_none() || about.name != name {
            let scenario = Scenario::of(file::load(name, text).or_else(|_| file::load(name, running))?)?;
            about = scenario.about();
            self.act(Action::Start { scenario: Box::new(self.worker.config.suited(scenario)), make_room: false });
        }
        self.rules.resume(about, id, text);
        (self.controls.shows_rules, self.is_playing) = (true, false);
        Ok(())
    }

    /// From now on, each text that is saved at `path` is applied to worlds of this model.
    #[cfg(desktop)]
    pub(super) fn follow_file(&mut self, path: &Path, model: &'static str, known: &str) {
        use crate::viewer::messages::Report;
        use crate::viewer::rules::following::FollowedFile;

        let shared = self.worker.shared();
        let saved = move |text| shared.report(Report::FileSaved(text));
        self.followed = Some(FollowedFile::start(crate::files::paths::resolved(path), model, known.to_owned(), saved));
    }

    #[cfg(desktop)]
    pub(super) fn take_saved_file(&mut self, text: &str) {
        let Some(followed) = self.followed.as_ref().filter(|it| it.model == self.scenario().model()) else { return };
        let name = PathBuf::from(followed.path.file_name().unwrap_or_default());
        self.rules.take_saved(text);
        if let Err(error) = self.apply_rules(text) {
            if self.rules.text() == text {
                self.rules.point_out(&error);
            }
            self.report_error(Topic::Rules, &error.of_file(&name));
        }
    }

    /// The file whose changes this world takes.
    pub(super) fn followed_path(&self) -> Option<&Path> {
        #[cfg(desktop)]
        return self.followed.as_ref().filter(|it| it.model == self.scenario().model()).map(|it| &*it.path);
        #[cfg(page)]
        None
    }
}
