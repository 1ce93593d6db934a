//! A world from NumPy arrays: one for each field of the model's records.

use std::path::{Path, PathBuf};

use super::overlay::Overlay;
use crate::files::arrays::{sides_of, size_of};
use crate::files::npy::{self, Array};
use crate::model::{About, Cells, ImportContext, Scenario, Species};
use crate::sim::Simulation;
use crate::world::{Fingerprint, Rect, Size};
use crate::{Error, Result, text};

/// The array that says where on the endless plane the others lie: the x and the y of their first site.
pub const CORNER: &str = "corner";

/// The arrays that a world of this model may have: its fields, and then any corner.
pub fn array_names(about: &About) -> impl Iterator<Item = &'static str> + use<> {
    about.fields.iter().map(|field| field.name).chain(about.endless_plane.map(|_| CORNER))
}

pub fn file_name(array: &str) -> String {
    format!("{array}.npy")
}

/// A folder or an `.npz` of arrays whose shapes fit a model and one another.
#[derive(Debug)]
pub struct Import {
    path: PathBuf,
    overlay: Overlay<'static>,
    /// The size of the world that they make, which is the plane's if they have a corner.
    pub size: Size,
    pub fingerprint: Fingerprint,
}

impl Import {
    pub fn open(path: &Path, about: &'static About) -> Result<Self> {
        let mut found = open_all(path, array_names(about))?.into_iter();
        let of_fields = about.fields.iter().zip(found.by_ref());
        let arrays = Vec::from_iter(of_fields.filter_map(|(field, array)| Some((field, array?))));
        let Some(first) = about.fields.first().filter(|first| arrays.iter().any(|(it, _)| it.name == first.name))
        else {
            let names: Vec<String> = about.fields.iter().map(|field| file_name(field.name)).collect();
            let cause = format!("the model {} takes {}, and needs the first", about.name, names.join(", "));
            return Err(Error::in_file(path, cause));
        };
        let corner = found.next().flatten();
        let (size, rect, mut contents) = match corner {
            Some(corner) => place(corner, &arrays[0].1).map(|rect| (Size::PLANE, rect, format!("{rect} ")))?,
            None => size_of(&arrays[0].1).map(|size| (size, size.rect(), String::new()))?,
        };
        let mut overlay = Overlay { arrays, rect, folder: Some(path.to_owned()) };
        overlay.check_shapes(&format!("beside {}", file_name(first.name)))?;
        for (field, array) in &mut overlay.arrays {
            contents += &format!("{} {} ", field.name, array.checksum()?);
        }
        Ok(Self { path: path.to_owned(), overlay, size, fingerprint: Fingerprint::of(&[contents.as_bytes()]) })
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.overlay.arrays.iter().map(|(_, array)| if self.path.is_dir() { array.path.as_path() } else { &self.path })
    }

    pub fn check(&self, scenario: &Scenario) -> Result<()> {
        let missing = self.overlay.missing(scenario.about());
        let outcome = match scenario.about().importer {
            _ if self.size == Size::PLANE && !scenario.is_endless() => Err(Error::input(format!(
                "its arrays lie on the endless plane. For a bounded world, remove `{CORNER}`"
            ))),
            _ if self.size != Size::PLANE && scenario.bounds.size != self.size => {
                Err(Error::input(format!("its arrays make a {} world, not {}", self.size, scenario.bounds.size)))
            }
            Some(importer) => importer.check(&scenario.parameters, &missing),
            None if missing.is_empty() => Ok(()),
            None => Err(Error::input(format!(
                "it has no array for {}, and the model {} needs all. For zeros, save `numpy.zeros_like` of another",
                text::alternatives(&missing),
                scenario.model()
            ))),
        };
        outcome.map_err(|error| error.of_file(&self.path))
    }

    /// Writes the cells into an empty world. Returns what the user should hear.
    pub fn fill(&mut self, world: &mut Simulation) -> Result<Vec<String>> {
        let scenario = &world.scenario().clone();
        let missing = &self.overlay.missing(scenario.about());
        let mut import = ImportContext {
            scenario,
            missing,
            is_start: true,
            added: 0,
            species: Species::default(),
            warnings: Vec::new(),
        };
        if self.size != Size::PLANE {
            self.overlay.rect = scenario.size().centred(self.size);
        }
        world.begin_import();
        for chunk in Cells::chunks(scenario.model, self.overlay.rect) {
            let mut cells = Cells::empty(scenario.model, chunk);
            self.overlay.lay(&mut import, &mut cells)?;
            world.import_chunk(&cells, self.fingerprint)?;
        }
        let warnings = world.admit(import)?;
        Ok(warnings.iter().map(|warning| format!("{}: {warning}", self.path.display())).collect())
    }
}

/// For each name, its array if the folder or the `.npz` has one.
fn open_all(path: &Path, names: impl Iterator<Item = &'static str>) -> Result<Vec<Option<Array<'static>>>> {
    #[cfg(native)]
    if crate::files::npz::is_one(path) {
        let mut archive = crate::files::npz::Archive::open(path)?;
        let held = archive.names();
        return names.map(|name| held.iter().any(|it| it == name).then(|| archive.array(name)).transpose()).collect();
    }
    if !path.is_dir() {
        return Err(Error::in_file(path, "this is not a folder of arrays or an .npz, such as --export writes"));
    }
    let files = names.map(|name| path.join(file_name(name)));
    files.map(|file| file.exists().then(|| Array::open(&file)).transpose()).collect()
}

/// The part of the plane that `array` covers.
fn place(mut corner: Array<'_>, array: &Array<'_>) -> Result<Rect> {
    if corner.shape != [2] {
        return Err(Error::in_file(&corner.path, format!("its shape must be (2,), not {}", npy::spelt(&corner.shape))));
    }
    let mut coordinates = [0; 2];
    corner.read(Rect::new(0, 0, 1, 2), |axis, value| {
        coordinates[axis] = value.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        Ok(())
    })?;
    let sides = sides_of(array)?.map(|side| u32::try_from(side).unwrap_or(u32::MAX));
    Size::PLANE.rect_at(coordinates, sides).map_err(|error| error.of_file(&corner.path))
}
