//! Choosing a file. It is drawn here because a system dialog needs a desktop portal, which remote displays lack.

use std::path::{Path, PathBuf};

use egui::{Color32, Context, Id, Key, Modal, Ui};

use crate::io::output::Output;
use crate::io::paths;
use crate::viewer::action::{Action, Discard};

const ROW_HEIGHT: f32 = 18.0;

pub struct FileDialog {
    saving: bool,
    folder: PathBuf,
    /// Folders first; each with whether it is one.
    entries: Vec<(bool, String)>,
    /// A name in `folder`, or a whole path.
    name: String,
    /// The file that the user has been warned about replacing.
    warned_of: Option<PathBuf>,
    pub complaint: Option<String>,
    /// What the save was asked for first.
    then: Option<Discard>,
    wants_focus: bool,
}

impl FileDialog {
    pub fn to_open() -> Self {
        let mut this = Self {
            saving: false,
            folder: PathBuf::new(),
            entries: Vec::new(),
            name: String::new(),
            warned_of: None,
            complaint: None,
            then: None,
            wants_focus: true,
        };
        this.enter(Path::new("."));
        this
    }

    pub fn to_save(name: String, then: Option<Discard>) -> Self {
        Self { saving: true, name, then, ..Self::to_open() }
    }

    fn enter(&mut self, folder: &Path) {
        self.folder = paths::resolved(folder);
        let listing = self.folder.read_dir();
        self.complaint = listing.as_ref().err().map(ToString::to_string);
        let named = |entry: std::fs::DirEntry| Some((entry.path().is_dir(), entry.file_name().into_string().ok()?));
        self.entries = listing
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(named)
            .filter(|(_, name)| !name.starts_with('.'))
            .collect();
        self.entries.extend(self.folder.parent().map(|_| (true, "..".to_owned())));
        self.entries.sort_by_cached_key(|(is_folder, name)| (!is_folder, name.to_lowercase()));
    }

    /// Returns whether it stays open, and what is to be done with the chosen file.
    pub fn show(&mut self, context: &Context) -> (bool, Option<Action>) {
        let mut action = None;
        let modal = Modal::new(Id::unique("file")).show(context, |ui| {
            ui.set_width(460.0);
            ui.heading(if self.saving { "Save a snapshot" } else { "Open a file" });
            ui.label(self.folder.display().to_string());
            let double_clicked = self.listing(ui);
            self.name_field(ui);
            if let Some(complaint) = &self.complaint {
                ui.colored_label(Color32::LIGHT_RED, complaint);
            }
            let verb = match (self.saving, &self.warned_of) {
                (false, _) => "Open file",
                (true, Some(path)) if *path == self.path() => "Replace",
                (true, _) => "Save file",
            };
            let [chosen, cancelled] =
                ui.horizontal(|ui| [verb, "Cancel"].map(|label| ui.button(label).clicked())).inner;
            let chosen = chosen || double_clicked || ui.input(|input| input.key_pressed(Key::Enter));
            action = chosen.then(|| self.choose()).flatten();
            cancelled
        });
        (!(modal.inner || modal.should_close()), action)
    }

    /// Returns whether a file was double-clicked.
    fn listing(&mut self, ui: &mut Ui) -> bool {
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
            let (label, all) = (ui.label("File name"), self.name.chars().count());
            let mut field = egui::TextEdit::singleline(&mut self.name).desired_width(f32::INFINITY).show(ui);
            let response = field.response.response.labelled_by(label.id);
            if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
                // Selected, so that typing replaces the suggestion.
                let [start, end] = [0, all].map(egui::text::CCursor::new);
                field.state.cursor.set_char_range(Some(egui::text::CCursorRange::two(start, end)));
                field.state.store(ui.ctx(), response.id);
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
        if self.saving && path.exists() && self.warned_of.replace(path.clone()).as_ref() != Some(&path) {
            self.complaint = Some("There is already a file of that name.".to_owned());
            return None;
        }
        if !self.saving {
            return Some(Action::OpenFile(path));
        }
        self.complaint = Output::hold(&path).err().map(|error| error.to_string());
        self.complaint.is_none().then(|| Action::Save { path, then: self.then.take() })
    }
}
