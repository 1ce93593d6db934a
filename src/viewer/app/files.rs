//! Opening what the user chose or dropped, and asking where to save.

use std::path::Path;

use super::App;
use crate::Result;
use crate::experiment::Source;
use crate::files::{image_file, input, paths};
use crate::io::png;
use crate::model::{Kind, Parameter, Sample, Scenario};
use crate::viewer::action::{Action, Discard};
use crate::viewer::messages::Topic;
use crate::viewer::panels::{Dialog, FileDialog, NewWorld, Purpose};

fn picture_parameter(scenario: &Scenario) -> Option<&'static Parameter> {
    scenario.about().parameters.iter().find(|parameter| matches!(parameter.kind, Kind::Raster { .. }))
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
        let pictures = picture_parameter(self.scenario()).map_or(&["png"][..], |_| image_file::EXTENSIONS);
        let extensions = paths::Content::SNAPSHOT.extensions.iter().chain(&["toml"]).chain(pictures).chain(of_models);
        self.ask_for_file(Purpose::Open(extensions.copied().collect()), String::new());
    }

    pub(super) fn ask_where_to_save(&mut self, is_selection: bool, then: Option<Discard>) {
        let pattern = self.model_panels().patterns.as_ref().map(|patterns| patterns.extension);
        let (part, tick) =
            (self.controls.selection.filter(|_| is_selection), self.shown().map_or(0, |shown| shown.tick));
        let name = format!("{}-{tick}.{}", self.scenario().model(), part.and(pattern).unwrap_or("cells"));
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

    /// A file that holds one cell goes to the cell editor or the brush, and a picture that holds no world becomes the
    /// ground. Any other file starts a world.
    fn take_in(&mut self, path: &Path) -> Result<()> {
        let given = paths::as_text(&paths::resolved(path))?.to_owned();
        let is_picture = paths::extension(path).is_some_and(|ending| image_file::EXTENSIONS.contains(&&*ending));
        if let Some(Dialog::NewWorld(dialog)) = self.dialogs.last_mut()
            && let Some(parameter) = picture_parameter(&dialog.scenario).filter(|_| is_picture)
        {
            return dialog.set(parameter.name, &given);
        }
        if let Some(parameter) = picture_parameter(self.scenario()).filter(|_| is_picture && !png::holds_a_world(path))
        {
            if parameter.live {
                self.act(Action::set(parameter.name, given));
                return Ok(());
            }
            let mut dialog = NewWorld::like(self.start());
            dialog.set(parameter.name, &given)?;
            self.dialogs = vec![Dialog::NewWorld(Box::new(dialog))];
            return Ok(());
        }
        let text = || input::open(path).and_then(|file| input::read_text(file, path, "text")).ok();
        let Some(record) = self.scenario().about().cell_files.and_then(|cell_files| cell_files.read(&text()?)) else {
            let source = Source::from_file(&self.worker.config.registry, path)?;
            (self.dialogs, self.is_playing) = (Vec::new(), false);
            self.open(source, false);
            return Ok(());
        };
        let record = record.map_err(|error| error.of_file(path))?;
        match self.cell_editor.as_mut().filter(|_| matches!(self.dialogs.last(), Some(Dialog::CellEditor))) {
            Some(cell_editor) => cell_editor.load(&record),
            None => {
                let name = paths::stem(path)?.to_owned();
                self.tell(format!("Paint to release {name}."));
                self.hold(Sample { record, name: Some(name) });
            }
        }
        Ok(())
    }
}
