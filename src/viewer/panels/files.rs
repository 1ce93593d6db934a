//! Choosing a file. It is drawn here because a system dialog needs a desktop portal, which remote displays lack.

use std::path::{Path, PathBuf};

use egui::{Color32, Context, Id, Key, Modal, Ui};

use crate::files::output::Output;
use crate::files::paths::{self, Content};
use crate::viewer::action::{Action, Discard};
use crate::viewer::widgets::{select_all, set_dialog_width};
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
}

pub struct FileDialog {
    purpose: Purpose,
    folder: PathBuf,
    /// Folders first; each with whether it is one.
    entries: Vec<(bool, String)>,
    lists_all: bool,
    /// A name in `folder`, or a whole path.
    name: String,
    /// The file that the user has been warned about, with the button that goes ahead all the same.
    warned_of: Option<PathBuf>,
    /// With the file that it is about.
    complaint: Option<(PathBuf, String)>,
    wants_focus: bool,
}

impl FileDialog {
    pub fn new(purpose: Purpose, folder: &Path, name: String) -> Self {
        let (entries, lists_all, warned_of, complaint) = Default::default();
        let mut this =
            Self { purpose, folder: PathBuf::new(), entries, lists_all, name, warned_of, complaint, wants_focus: true };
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
            });
            // A page has no folders. It leaves those to the browser.
            let double_clicked = cfg!(desktop) && self.listing(ui);
            self.name_field(ui);
            if let Purpose::Save { pattern: Some(pattern), part: None, .. } = self.purpose {
                ui.weak(format!("A name that ends in .{pattern} saves the pattern alone, and any other a snapshot."));
            }
            let is_opening = matches!(self.purpose, Purpose::Open(_));
            if is_opening && ui.checkbox(&mut self.lists_all, "Show all files").changed() {
                self.enter(&self.folder.clone());
            }
            if let Some((_, complaint)) = self.complaint.as_ref().filter(|(path, _)| *path == self.path()) {
                ui.colored_label(Color32::LIGHT_RED, complaint);
            }
            let insisting = self.warned_of.as_ref().filter(|path| **path == self.path()).map(|_| "Replace");
            let verb = insisting.unwrap_or(if is_opening { "Open file" } else { "Save file" });
            let [chosen, cancelled] =
                ui.horizontal(|ui| [verb, "Cancel"].map(|label| ui.button(label).clicked())).inner;
            let chosen = chosen || double_clicked || ui.input(|input| input.key_pressed(Key::Enter));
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
            self.enter(&folder);
        }
        double_clicked
    }

    fn name_field(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let label = ui.label("File name");
            let mut field = egui::TextEdit::singleline(&mut self.name).desired_width(f32::INFINITY).show(ui);
            let response = field.response.response.labelled_by(label.id);
            if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
                select_all(ui, &response, &mut field.state, &self.name);
                response.request_focus();
            }
        });
    }

    fn path(&self) -> PathBuf {
        match self.name.trim().strip_prefix("~/").zip(std::env::home_dir()) {
            Some((rest, home)) => home.join(rest),
            None => self.folder.join(self.name.trim()),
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
        let content = match self.purpose {
            Purpose::Open(_) => return Some(Action::OpenFile(path)),
            Purpose::Save { pattern: Some(pattern), .. } if paths::extension(&path).as_deref() == Some(pattern) => None,
            Purpose::Save { part: Some(_), .. } => Some(Content { what: "a pattern", extensions: &[] }),
            Purpose::Save { .. } => Some(Content::SNAPSHOT),
            Purpose::Text(_) => Some(Content::JSON),
        };
        if let Some(Err(refusal)) = content.map(|content| content.check_name(&path)) {
            self.report_error(refusal.to_string());
            return None;
        }
        if path.exists() && self.warned_of.replace(path.clone()).as_ref() != Some(&path) {
            self.report_error("There is already a file of that name.".to_owned());
            return None;
        }
        match (Output::hold(&path), &mut self.purpose) {
            (Ok(_), Purpose::Text(text)) => Some(Action::SaveText { path, text: std::mem::take(text) }),
            (Ok(_), Purpose::Save { part, then, .. }) => Some(Action::Save { path, part: *part, then: then.take() }),
            (outcome, _) => {
                self.complaint = outcome.err().map(|error| (path, error.to_string()));
                None
            }
        }
    }
}
