//! Opening what the user chose or dropped, and asking where to save.

use std::path::Path;

use super::App;
use crate::Result;
use crate::experiment::Source;
use crate::files::{image_file, input, paths};
use crate::io::png;
use crate::model::file;
use crate::viewer::action::{Action, Discard, PictureUse};
use crate::viewer::messages::Topic;
use crate::viewer::panels::{Dialog, FileDialog, NewWorld, Purpose};

/// The extensions of files that a picture parameter may take.
fn picture_extensions() -> impl Iterator<Item = &'static str> {
    image_file::EXTENSIONS.iter().copied().chain(["npy"])
}

impl App {
    pub(super) fn ask_for_file(&mut self, purpose: Purpose, name: String) {
        #[cfg(page)]
        if let Purpose::Open(_) = purpose {
            return crate::machine::page::files::choose_files();
        }
        self.dialogs.push(Dialog::File(Box::new(FileDialog::new(purpose, &self.folder, name))));
    }

    pub(super) fn ask_what_to_open(&mut self) {
        let of_models = self.worker.config.registry.all_panels().flat_map(|model_panels| model_panels.extensions);
        let extensions = paths::Content::SNAPSHOT.extensions.iter().chain(&["toml", file::EXTENSION]).chain(of_models);
        self.ask_for_file(Purpose::Open(extensions.copied().chain(picture_extensions()).collect()), String::new());
    }

    pub(super) fn ask_for_picture(&mut self) {
        self.awaits_picture = true;
        self.ask_for_file(Purpose::Open(picture_extensions().collect()), String::new());
    }

    pub(super) fn ask_where_to_save(&mut self, is_selection: bool, then: Option<Discard>) {
        let pattern = self.model_panels().patterns.as_ref().map(|patterns| patterns.extension);
        let (part, tick) =
            (self.controls.selection.filter(|_| is_selection), self.shown().map_or(0, |shown| shown.tick));
        let name = format!("{}-{tick}.{}", self.scenario().about().stem(), part.and(pattern).unwrap_or("cells"));
        self.ask_for_file(Purpose::Save { pattern, part, then }, name);
    }

    pub(super) fn remember_folder(&mut self, file: &Path) {
        self.folder = file.parent().unwrap_or(&self.folder).to_owned();
    }

    /// A dialog that chose the file stays only to say why that did not open.
    pub fn open_file(&mut self, path: &Path) {
        let chooser = self.dialogs.pop_if(|dialog| matches!(dialog, Dialog::File(_)));
        self.remember_folder(path);
        match (self.take_in(path), chooser) {
            (Ok(()), _) => self.dismiss_errors(Topic::Opening),
            (Err(error), Some(Dialog::File(mut dialog))) => {
                dialog.report_error(error.to_string());
                self.dialogs.push(Dialog::File(dialog));
            }
            (Err(error), _) => self.report_error(Topic::Opening, &error),
        }
    }

    pub(super) fn use_picture(&mut self, path: &Path, purpose: PictureUse) -> Result<()> {
        let given = paths::as_text(&paths::resolved(path))?.to_owned();
        let scenario = match purpose {
            PictureUse::NewWorld(model) if model != self.scenario().model() => {
                self.worker.config.suited(self.worker.config.registry.scenario(model)?)
            }
            _ => self.start()?,
        };
        let Some(parameter) = scenario.about().picture_parameter() else { return Ok(()) };
        if let PictureUse::ThisWorld = purpose {
            (self.dialogs, self.is_playing) = (Vec::new(), false);
            self.act(Action::set(parameter.name, given));
        } else {
            let mut dialog = NewWorld::like(&scenario);
            dialog.set(parameter.name, &given)?;
            self.dialogs = vec![Dialog::NewWorld(Box::new(dialog))];
        }
        Ok(())
    }

    /// A file that holds one cell goes to the cell editor and the brush. A picture that holds no world goes where it
    /// was asked for, or else to a question. Any other file starts a world.
    fn take_in(&mut self, path: &Path) -> Result<()> {
        let was_asked_for = std::mem::take(&mut self.awaits_picture);
        if paths::extension(path).is_some_and(|ending| picture_extensions().any(|known| known == ending)) {
            if let Some(Dialog::NewWorld(dialog)) = self.dialogs.last_mut()
                && let Some(parameter) = dialog.scenario.about().picture_parameter()
            {
                return dialog.set(parameter.name, paths::as_text(&paths::resolved(path))?);
            }
            if was_asked_for {
                return self.use_picture(path, PictureUse::ThisWorld);
            }
            if !png::may_hold_a_world(path) {
                input::open(path)?;
                self.dialogs.retain(|dialog| !matches!(dialog, Dialog::Picture(_)));
                self.dialogs.push(Dialog::Picture(path.to_owned()));
                return Ok(());
            }
        }
        let read_cell = || {
            let cell_files = self.scenario().about().cell_files?;
            let text = input::open(path).and_then(|file| input::read_text(file, path, "text")).ok()?;
            Some((cell_files.read(&text, paths::stem(path).ok()?)?, text))
        };
        let Some((cell, text)) = read_cell() else {
            let source = Source::from_file(&self.worker.config.registry, path)?;
            (self.dialogs, self.is_playing) = (Vec::new(), false);
            self.open(source, false);
            return Ok(());
        };
        let cell = cell.map_err(|error| error.of_file(path))?;
        self.cell_editor().into_iter().for_each(|editor| editor.load(&cell, Some(&text)));
        if !matches!(self.dialogs.last(), Some(Dialog::CellEditor(_))) {
            (self.dialogs, self.is_playing) = (Vec::new(), false);
            self.tell(format!("Paint to release {}.", cell.name.as_deref().unwrap_or("it")));
            self.hold(cell);
        }
        Ok(())
    }
}
