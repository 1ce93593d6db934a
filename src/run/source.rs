//! Anything that a world can start from.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::{Watcher, scenario_file};
use crate::engine::{Options, Place, Scenario, Simulation};
use crate::error::refuse;
use crate::io::{Provenance, input, png, snapshot};
use crate::{Error, Result, models, text};

#[derive(Clone, Debug)]
enum Start {
    Fresh,
    Snapshot,
    /// A picture, whose world is rebuilt by running its scenario again.
    Replay,
}

#[derive(Clone, Debug)]
pub struct Source {
    /// What to run. A caller may change it: anything for a fresh world, and live parameters for one that has started.
    pub scenario: Scenario,
    /// The file, unless the source is built in.
    pub path: Option<PathBuf>,
    start: Start,
    /// What a snapshot or a picture says of itself.
    recorded: Option<(Scenario, Provenance)>,
}

impl From<Scenario> for Source {
    fn from(scenario: Scenario) -> Self {
        Self { scenario, path: None, start: Start::Fresh, recorded: None }
    }
}

fn built_in_names() -> Vec<&'static str> {
    let abouts = models::ALL.iter().map(|model| model.about());
    abouts.flat_map(|about| about.presets.iter().map(|preset| preset.name).chain([about.name])).collect()
}

impl Source {
    /// The model or preset of this name.
    pub fn built_in(name: &str) -> Result<Self> {
        let name = built_in_names()[text::choose("model or preset", name, &built_in_names())?];
        let mut presets = models::ALL.iter().flat_map(|model| model.about().presets);
        match presets.find(|preset| preset.name == name) {
            Some(preset) => scenario_file::parse(preset.file),
            None => Scenario::of(models::find(name)?),
        }
        .map(Self::from)
    }

    /// A model, a preset or a file; by default the first model. Names win, so a file called `life` is `./life`.
    pub fn open(given: Option<&Path>) -> Result<Self> {
        let Some(path) = given else { return Ok(Scenario::of(models::ALL[0])?.into()) };
        let name = path.to_string_lossy();
        match Self::built_in(&name) {
            Err(_) if !path.exists() && !name.contains(['/', '\\', '.']) => {
                let hint = text::suggestion(&name, &built_in_names());
                refuse!(
                    "{} is not a model, a preset or a file{hint}. `cellarium models` lists the first two",
                    text::quoted(&name)
                )
            }
            Err(_) => Self::from_file(path),
            found => found,
        }
    }

    /// Tells the kind of file by what is in it, not by its name.
    pub fn from_file(path: &Path) -> Result<Self> {
        let (mut file, mut head) = (input::open(path)?, Vec::new());
        file.by_ref().take(8).read_to_end(&mut head).map_err(|cause| Error::in_file(path, cause))?;
        let blame = |error: Error| Error::in_file(path, error);
        let (start, provenance) = if head.starts_with(&snapshot::MAGIC[..2]) || head == snapshot::MAGIC[..1] {
            (Start::Snapshot, snapshot::Reader::open(path)?.1)
        } else if head == png::MAGIC {
            (Start::Replay, png::read_provenance(path)?)
        } else {
            let scenario = read_text_source(head.chain(file), path)?;
            return Ok(Self { path: Some(path.to_owned()), ..scenario.into() });
        };
        if matches!(start, Start::Replay) && !provenance.replayable {
            let cause = "this picture's world was edited by hand or forked, so it cannot be rebuilt. Only a snapshot holds such a world";
            return Err(Error::in_file(path, cause));
        }
        let scenario = scenario_file::parse(&provenance.scenario).map_err(blame)?;
        if scenario.seed.is_none() {
            return Err(Error::in_file(path, "its description of the world is damaged: it has no seed"));
        }
        Ok(Self {
            scenario: scenario.clone(),
            path: Some(path.to_owned()),
            start,
            recorded: Some((scenario, provenance)),
        })
    }

    pub fn is_snapshot(&self) -> bool {
        matches!(self.start, Start::Snapshot)
    }

    /// The tick at which the world will be once started.
    pub fn tick(&self) -> u64 {
        self.recorded.as_ref().map_or_else(|| self.scenario.first_tick(), |(_, provenance)| provenance.tick)
    }

    /// Settles a size that is still open, for a run up to tick `end`.
    pub fn size_for(&mut self, end: u64) -> Result<()> {
        self.scenario = self.scenario.sized_for(end.saturating_sub(self.tick()))?;
        Ok(())
    }

    /// Refuses, at no cost, what [`Self::start`] would refuse for the scenario's sake.
    pub fn check(&self) -> Result<()> {
        match &self.recorded {
            Some((recorded, _)) => recorded.forked(&self.scenario).map(drop),
            None => self.scenario.check(),
        }
    }

    /// Reads all of a snapshot, for a caller that is about to give up a world to make room for it.
    pub fn verify(&self) -> Result<()> {
        match (&self.recorded, &self.path) {
            (Some((recorded, _)), Some(path)) if self.is_snapshot() => snapshot::Reader::open(path)?.0.verify(recorded),
            _ => self.check(),
        }
    }

    pub fn start(&self, options: &Options, watcher: &mut dyn Watcher) -> Result<Simulation> {
        self.check()?;
        self.start_in(options.place()?, options, watcher)
    }

    /// A replay that `watcher` stops gives the world as far as it got.
    pub fn start_in(&self, place: Place, options: &Options, watcher: &mut dyn Watcher) -> Result<Simulation> {
        let build = |scenario, history, watcher: &mut dyn Watcher| {
            let world = Simulation::build(scenario, options, place.clone(), history);
            world.inspect(|world| world.warnings().iter().for_each(|warning| watcher.warn(warning)))
        };
        let (Some((recorded, provenance)), Some(path)) = (&self.recorded, &self.path) else {
            return build(&self.scenario, None, watcher);
        };
        self.check()?;
        recorded
            .check_fits(&place, options.band_rows)
            .map_err(|error| Error::TooLarge(format!("{}: {error}", path.display())))?;
        let mut world;
        if self.is_snapshot() {
            let (mut reader, _) = snapshot::Reader::open(path)?;
            reader.verify(recorded)?;
            world = build(recorded, Some(provenance.history(recorded.model.about().events)), watcher)?;
            reader.fill(&mut world, &provenance.digest)?;
        } else {
            world = build(recorded, None, watcher)?;
            watcher.begin("Rebuilding", &world, provenance.tick);
            world.advance_while(provenance.tick, |world| watcher.carry_on(world))?;
            if world.tick() < provenance.tick {
                return Ok(world);
            }
            if world.digest()?.to_string() != provenance.digest {
                return Err(Error::in_file(path, "running its scenario again did not give the world that it shows"));
            }
        }
        world.adopt(&self.scenario)?;
        Ok(world)
    }
}

/// A model's own kind of file, or else a scenario.
fn read_text_source(source: impl Read, path: &Path) -> Result<Scenario> {
    let text = input::read_text(source, path)?;
    let parse = || {
        if let Some(scenario) = models::ALL.iter().find_map(|model| model.read_file(&text)) {
            return scenario;
        }
        let mut lines = text.lines().map(str::trim).zip(1..);
        match lines.find(|(line, _)| !line.is_empty() && !line.starts_with('#')) {
            None => refuse!("line 1: the file is empty, or has only comments"),
            Some((line, number)) if !line.contains('=') && !line.starts_with('[') || line.starts_with('<') => {
                refuse!(
                    "line {number}: {} does not start a scenario, a pattern or any other file that cellarium reads",
                    text::quoted(line)
                )
            }
            Some(_) => scenario_file::Document::parse(&text, path)?.scenario(&[]),
        }
    };
    let mut scenario = parse().map_err(|error| Error::in_file(path, error))?;
    scenario.origins.iter_mut().for_each(|(_, place)| *place = format!("{}: {place}", path.display()));
    Ok(scenario)
}
