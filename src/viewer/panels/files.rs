//! Choosing a file. It is drawn here because a system dialog needs a desktop portal, which remote displays lack.

use std::path::{Path, PathBuf};

use egui::{Color32, Context, Id, Key, Modal, Ui};

use crate::files::output::Output;
use crate::files::paths::{self, Content};
use crate::viewer::action::{Action, Discard};
use crate::viewer::input;
use crate::viewer::widgets::{self, select_all, set_dialog_width};
use crate::world::Rect;

const ROW_HEIGHT: f32 = 18.0;

pub enum Purpose {
    /// With the extensions that are listed.
    Open(Vec<&'static str>),
    Save {
        /// The extension that asks for a pattern, and not a snapshot.
        pattern: Option<&'static str>,
        part: Option<Rect>,
        /// What the save was asked for first.
        then: Option<Discard>,
    },
    /// Of one cell.
    Text(String),
    /// A model file's text.
    Rules(String),
}

pub struct FileDialog {
    purpose: Purpose,
    folder: PathBuf,
    /// Folders first; each with whether it is one.
    entries: Vec<(bool, String)>,
    lists_all: bool,
    /// A name in `folder`, or a whole path.
    name: String,
    /// What a file is saved as if `name` is left empty.
    suggestion: String,
    /// The file that the user has been warned about, with the button that goes ahead all the same.
    warned_of: Option<PathBuf>,
    /// With the file that it is about.
    complaint: Option<(PathBuf, String)>,
    wants_focus: bool,
}

impl FileDialog {
    pub fn new(purpose: Purpose, folder: &Path, name: String) -> Self {
        let (entries, lists_all, warned_of, complaint) = Default::default();
        let suggestion = name.clone();
        let mut this = Self {
            purpose,
            folder: PathBuf::new(),
            entries,
            lists_all,
            name,
            suggestion,
            warned_of,
            complaint,
            wants_focus: true,
        };
        if cfg!(desktop) {
            this.enter(folder);
        }
        this
    }

    pub fn report_error(&mut self, complaint: String) {
        self.complaint = Some((self.path(), complaint));
    }

    fn is_listed(&self, name: &str) -> bool {
        let Purpose::Open(extensions) = &self.purpose else { return true };
        self.lists_all || paths::extension(Path::new(name)).is_some_and(|ending| extensions.contains(&&*ending))
    }

    fn enter(&mut self, folder: &Path) {
        self.folder = paths::resolved(folder);
        let listing = self.folder.read_dir();
        self.complaint = listing.as_ref().err().map(|error| (self.path(), error.to_string()));
        let named = |entry: std::fs::DirEntry| Some((entry.path().is_dir(), entry.file_name().into_string().ok()?));
        self.entries = listing
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(named)
            .filter(|(is_folder, name)| !name.starts_with('.') && (*is_folder || self.is_listed(name)))
            .collect();
        self.entries.extend(self.folder.parent().map(|_| (true, "..".to_owned())));
        self.entries.sort_by_cached_key(|(is_folder, name)| (!is_folder, name.to_lowercase()));
    }

    /// Returns whether it stays open, and what is to be done with the chosen file.
    pub fn show(&mut self, context: &Context) -> (bool, Option<Action>) {
        let mut action = None;
        let modal = Modal::new(Id::unique("file")).show(context, |ui| {
            set_dialog_width(ui, 460.0);
            ui.heading(match self.purpose {
                Purpose::Open(_) => "Open a file",
                Purpose::Save { part: None, .. } => "Save the world",
                Purpose::Save { .. } => "Save the selection",
                Purpose::Text(_) => "Save the creature",
                Purpose::Rules(_) => "Save the rules",
            });
            // A page has no folders. It leaves those to the browser.
            let double_clicked = cfg!(desktop) && self.listing(ui);
            let is_entered = self.name_field(ui) || input::is_pressed(context, Key::Enter);
            if let Purpose::Save { pattern: Some(pattern), part: None, .. } = self.purpose {
                ui.weak(format!("A name that ends in .{pattern} saves the pattern alone, and any other a snapshot."));
            }
            let is_opening = matches!(self.purpose, Purpose::Open(_));
            if is_opening && ui.checkbox(&mut self.lists_all, "Show all files").changed() {
                self.enter(&self.folder.clone());
            }
            if let Some((_, complaint)) = self.complaint.as_ref().filter(|(path, _)| *path == self.path()) {
                widgets::message(ui, complaint, Color32::LIGHT_RED);
            }
            let insisting = self.warned_of.as_ref().filter(|path| **path == self.path()).map(|_| "Replace");
            let verb = insisting.unwrap_or(if is_opening { "Open file" } else { "Save file" });
            let [chosen, cancelled] =
                ui.horizontal(|ui| [verb, "Cancel"].map(|label| ui.button(label).clicked())).inner;
            let chosen = chosen || double_clicked || is_entered;
            action = chosen.then(|| self.choose()).flatten();
            cancelled
        });
        let has_saved = matches!(action, Some(Action::Save { .. } | Action::SaveText { .. }));
        (!(modal.inner || modal.should_close() || has_saved), action)
    }

    /// Returns whether a file was double-clicked.
    fn listing(&mut self, ui: &mut Ui) -> bool {
        ui.label(self.folder.display().to_string());
        let (mut entered, mut double_clicked) = (None, false);
        let list = egui::ScrollArea::vertical().auto_shrink(false).max_height(220.0).min_scrolled_height(220.0);
        egui::Frame::canvas(ui.style()).show(ui, |ui| {
            list.show_rows(ui, ROW_HEIGHT, self.entries.len(), |ui, rows| {
                for (is_folder, name) in &self.entries[rows] {
                    let row =
                        ui.selectable_label(*name == self.name, format!("{name}{}", if *is_folder { "/" } else { "" }));
                    if row.clicked() && *is_folder {
                        entered = Some(self.folder.join(name));
                    } else if row.clicked() {
                        self.name.clone_from(name);
                        double_clicked = row.double_clicked();
                    }
                }
            });
        });
        if let Some(folder) = entered {
            input::ignore_second_click(ui.ctx());
            self.enter(&folder);
        }
        double_clicked
    }

    /// Returns whether Enter was pressed in it.
    fn name_field(&mut self, ui: &mut Ui) -> bool {
        let row = |ui: &mut Ui| {
            let label = ui.label("File name");
            let field = egui::TextEdit::singleline(&mut self.name).hint_text(&self.suggestion);
            let mut field = field.desired_width(f32::INFINITY).show(ui);
            let response = field.response.response.labelled_by(label.id);
            if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
                select_all(ui, &response, &mut field.state, &self.name);
                response.request_focus();
            }
            widgets::is_entered(&response)
        };
        ui.horizontal(row).inner
    }

    fn typed_path(&self) -> PathBuf {
        match self.name.trim() {
            "" => self.folder.join(&self.suggestion),
            name if let Some((rest, home)) = name.strip_prefix("~/").zip(std::env::home_dir()) => home.join(rest),
            name => self.folder.join(name),
        }
    }

    /// What a file that is saved holds. `None` for one that is opened, and for a world that is saved as a pattern.
    fn content(&self) -> Option<Content> {
        match self.purpose {
            Purpose::Open(_) => None,
            Purpose::Save { pattern: Some(pattern), .. }
                if paths::extension(&self.typed_path()).as_deref() == Some(pattern) =>
            {
                None
            }
            Purpose::Save { part: Some(_), .. } => Some(Content { what: "a pattern", extensions: &[] }),
            Purpose::Save { .. } => Some(Content::SNAPSHOT),
            Purpose::Text(_) => Some(Content::JSON),
            Purpose::Rules(_) => Some(Content::MODEL),
        }
    }

    /// A file that is saved gets the suggestion's extension, unless its name ends in that of some format.
    fn path(&self) -> PathBuf {
        let (typed, ending) = (self.typed_path(), paths::extension(Path::new(&self.suggestion)));
        let is_bare = self.content().is_some_and(|content| content.check_name(&typed).is_ok())
            && paths::extension(&typed) != ending
            && !typed.is_dir()
            && !self.name.trim().ends_with(std::path::is_separator);
        match ending.filter(|_| is_bare) {
            Some(ending) => typed.with_added_extension(ending),
            None => typed,
        }
    }

    fn choose(&mut self) -> Option<Action> {
        let path = self.path();
        self.wants_focus = true;
        if path.is_dir() {
            self.name.clear();
            self.enter(&path);
            return None;
        }
        if let Purpose::Open(_) = self.purpose {
            return Some(Action::OpenFile(path));
        }
        if let Some(Err(refusal)) = self.content().map(|content| content.check_name(&path)) {
            self.report_error(refusal.to_string());
            return None;
        }
        if path.exists() && self.warned_of.replace(path.clone()).as_ref() != Some(&path) {
            self.report_error("There is already a file of that name.".to_owned());
            return None;
        }
        match (Output::hold(&path), &mut self.purpose) {
            (Ok(_), Purpose::Text(text) | Purpose::Rules(text)) => {
                Some(Action::SaveText { path, text: std::mem::take(text) })
            }
            (Ok(_), Purpose::Save { part, then, .. }) => Some(Action::Save { path, part: *part, then: then.take() }),
            (outcome, _) => {
                self.complaint = outcome.err().map(|error| (path, error.to_string()));
                None
            }
        }
    }
}
