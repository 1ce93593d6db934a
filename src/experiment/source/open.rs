//! Finding the source that a name, a link or a file stands for.

use std::io::{Read, Seek};
use std::path::Path;
use std::sync::Arc;
use std::sync::Mutex;

use super::{Source, Start};
use crate::error::refuse;
use crate::files::input::{self, SNAPSHOT_MAGIC};
use crate::files::paths;
use crate::io::import::Import;
use crate::io::link::{self, Destination, Link};
use crate::io::{Provenance, legacy, png, snapshot};
use crate::model::individuals::genomes::GENOMES;
use crate::model::individuals::saved::{self, Individual};
use crate::model::{Registry, Scenario, file, scenario_file};
use crate::{Error, Result, text};

impl Source {
    /// The model or preset of this name.
    pub fn named(registry: &Registry, name: &str) -> Result<Self> {
        let names = registry.names();
        let name = names[text::choose("model or preset", name, &names)?];
        match registry.models().flat_map(|about| about.presets).find(|preset| preset.name == name) {
            Some(preset) => scenario_file::parse(registry, preset.file),
            None => Scenario::of(registry.find(name)?),
        }
        .map(Self::from)
    }

    /// A model, a preset, a link or a file; by default the first model. Names win, so a file of a model's name needs
    /// `./`.
    pub fn open(registry: &Registry, given: Option<&Path>) -> Result<Self> {
        let Some(path) = given else { return Ok(Scenario::of(registry.default_model())?.into()) };
        let name = path.to_string_lossy();
        match Self::named(registry, &name) {
            Err(_) if link::is_one(&name) && !path.exists() => Self::from_link(registry, &name),
            Err(_) if !path.exists() && !name.contains(['/', '\\', '.']) => {
                let hint = text::suggestion(&name, &registry.names());
                refuse!(
                    "{} is not a model, a preset or a file{hint}. `cellarium models` lists the first two",
                    text::quoted(&name)
                )
            }
            Err(_) => Self::from_file(registry, path),
            found => found,
        }
    }

    pub fn from_link(registry: &Registry, link: &str) -> Result<Self> {
        let refusal = "the link holds no world. Only what follows its # is read, and nothing is fetched";
        Self::at(Link::read(link, registry)?.destination).ok_or_else(|| Error::input(refusal))
    }

    pub fn at(destination: Destination) -> Option<Self> {
        let source = match destination {
            Destination::Nowhere => return None,
            Destination::New { scenario, until } => {
                Self { start: until.map_or(Start::Fresh, Start::At), ..(*scenario).into() }
            }
            Destination::Shared(recorded) => {
                let scenario = recorded.scenario.clone();
                Self { start: Start::Replay, recorded: Some(*recorded), ..scenario.into() }
            }
        };
        Some(Self { is_link: true, ..source })
    }

    /// Tells the kind of file by what is in it, not by its name.
    pub fn from_file(registry: &Registry, path: &Path) -> Result<Self> {
        Self::from_open_file(registry, input::open(path)?, path)
    }

    /// A snapshot is read from `file` alone, so its `path` need be only a name.
    pub fn from_open_file(registry: &Registry, mut file: input::File, path: &Path) -> Result<Self> {
        let mut head = Vec::new();
        file.by_ref().take(8).read_to_end(&mut head).map_err(|cause| Error::in_file(path, cause))?;
        let (start, provenance) = if head.starts_with(&SNAPSHOT_MAGIC[..2]) || head == SNAPSHOT_MAGIC[..1] {
            file.rewind().map_err(|_| Error::in_file(path, "a snapshot cannot be read from a pipe"))?;
            let (reader, provenance) = snapshot::Reader::new(file).map_err(|error| error.of_file(path))?;
            (Start::Snapshot(Arc::new(Mutex::new(reader))), provenance)
        } else if head == png::MAGIC {
            (Start::Replay, png::read_provenance(path)?)
        } else {
            let scenario = read_text_source(registry, head.chain(file), path)?;
            return Ok(Self { path: Some(path.to_owned()), ..scenario.into() });
        };
        let mut recorded = provenance.recorded(registry).map_err(|error| error.of_file(path))?;
        if matches!(start, Start::Replay) {
            if recorded.history.timeline.is_none() {
                return Err(Error::in_file(
                    path,
                    format!("this picture's world cannot be rebuilt: {}", Provenance::NO_TIMELINE),
                ));
            }
            legacy::read_maps_of_picture(path, &mut recorded.scenario, &mut recorded.history)
                .map_err(|error| error.of_file(path))?;
        }
        let scenario = recorded.scenario.clone();
        Ok(Self { path: Some(path.to_owned()), start, recorded: Some(recorded), ..scenario.into() })
    }

    /// The same with the cells, and the size, of a folder of arrays.
    pub fn importing(mut self, folder: &Path) -> Result<Self> {
        if self.has_begun() || matches!(self.start, Start::At(_)) {
            refuse!("arrays cannot be imported into a world that has begun. Give a model or a scenario as SOURCE");
        }
        let import = Import::open(folder, self.scenario.about())?;
        self.scenario = self.scenario.with_size(import.size);
        self.scenario.inputs.extend(import.paths().map(Path::to_owned));
        Ok(Self { start: Start::Arrays(Arc::new(Mutex::new(import))), ..self })
    }
}

/// A model file, one of its individuals, a model's own kind of file, or else a scenario.
fn read_text_source(registry: &Registry, source: impl Read, path: &Path) -> Result<Scenario> {
    let text = input::read_text(
        source,
        path,
        "a model file, a scenario, a snapshot, a pattern or a picture that cellarium wrote",
    )?;
    let parse = || {
        if file::is_named_so(&path.to_string_lossy()) || file::looks_like_one(&text) {
            return Scenario::of(file::load(&path.to_string_lossy(), &text)?);
        }
        let founded = || Individual::from_json(&text).and_then(|first| first.habitat()?.with(GENOMES, first));
        let of_model = || registry.models().find_map(|about| (about.format?.read)(&text));
        if let Some(scenario) = saved::is_individual(&text).then(founded).or_else(of_model) {
            return scenario.and_then(|mut scenario| {
                scenario.warnings.iter_mut().for_each(|(_, said)| *said = format!("{}: {said}", path.display()));
                if let Some((_, names)) = &mut scenario.species {
                    names.fill(paths::stem(path)?.to_owned());
                }
                Ok(scenario)
            });
        }
        let mut lines = text.lines().map(str::trim).zip(1..);
        match lines.find(|(line, _)| !line.is_empty() && !line.starts_with('#')) {
            None => Err(Error::on_line(1, "the file is empty, or has only comments")),
            Some((line, number)) if !line.contains('=') && !line.starts_with('[') || line.starts_with('<') => {
                let cause = "does not start a scenario, a pattern or any other file that cellarium reads";
                Err(Error::on_line(number, format!("{} {cause}", text::quoted(line))))
            }
            Some(_) => scenario_file::Document::parse(&text, path)?.scenario(registry, &[]),
        }
    };
    let mut scenario = parse().map_err(|error| error.of_file(path))?;
    scenario.origins.iter_mut().for_each(|(_, position)| position.file = Some(path.to_owned()));
    Ok(scenario)
}
