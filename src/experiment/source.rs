//! Anything that a world can start from.

use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Watcher;
use super::replay::Replay;
use crate::error::refuse;
use crate::exec::{Options, Processor};
use crate::files::input::{self, File, SNAPSHOT_MAGIC};
use crate::files::paths;
use crate::io::address::{self, Address, Destination};
use crate::io::import::Import;
use crate::io::legacy::{self, Edition};
use crate::io::{Provenance, Recorded, png, snapshot};
use crate::model::scenario::document;
use crate::model::{Attachment, Registry, Scenario};
use crate::sim::{Branch, History, Simulation, Timeline};
use crate::{Error, Result, text};

#[derive(Clone, Debug)]
enum Start {
    Fresh,
    /// A fresh world, once it has run up to this tick.
    At(u64),
    /// Kept open, since a run that is still going may put another in its place.
    Snapshot(Arc<Mutex<snapshot::Reader<File>>>),
    /// A picture or a shared link, whose world is rebuilt by running its scenario again, with its edits.
    Replay,
    Arrays(Arc<Mutex<Import>>),
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Clone, Debug)]
pub struct Source {
    /// What to run. A caller may change anything for a fresh world. One that has begun takes live parameters and
    /// further events.
    pub scenario: Scenario,
    /// The file, unless the source is built in.
    pub path: Option<PathBuf>,
    start: Start,
    /// What a snapshot or a picture says of itself.
    recorded: Option<Recorded>,
    is_reseeded: bool,
    /// Nobody has seen what such a world costs.
    pub is_link: bool,
}

impl From<Scenario> for Source {
    fn from(scenario: Scenario) -> Self {
        Self { scenario, path: None, start: Start::Fresh, recorded: None, is_reseeded: false, is_link: false }
    }
}

impl Source {
    /// The model or preset of this name.
    pub fn named(registry: &Registry, name: &str) -> Result<Self> {
        let names = registry.names();
        let name = names[text::choose("model or preset", name, &names)?];
        match registry.models().flat_map(|about| about.presets).find(|preset| preset.name == name) {
            Some(preset) => document::parse(registry, preset.file),
            None => Scenario::of(registry.find(name)?),
        }
        .map(Self::from)
    }

    /// A model, a preset, a link or a file; by default the first model. Names win, so a file of a model's name needs `./`.
    pub fn open(registry: &Registry, given: Option<&Path>) -> Result<Self> {
        let Some(path) = given else { return Ok(Scenario::of(registry.default_model())?.into()) };
        let name = path.to_string_lossy();
        match Self::named(registry, &name) {
            Err(_) if address::is_one(&name) && !path.exists() => Self::from_link(registry, &name),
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
        Self::at(Address::read(link, registry)?.destination).ok_or_else(|| Error::input(refusal))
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
        let mut file = input::open(path)?;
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

    /// The same with every draw to come taken from `seed`.
    #[must_use]
    pub fn reseeded(self, seed: u64) -> Self {
        Self { scenario: self.scenario.with_seed(seed), is_reseeded: true, ..self }
    }

    /// For one that has begun, what tells its world from any other.
    pub fn identity(&self) -> Option<String> {
        if let Start::At(tick) = self.start {
            return Some(format!("tick {tick}"));
        }
        let Recorded { history, digest, .. } = self.recorded.as_ref()?;
        let branch = history.branch.0.map(|branch| format!(", branch {branch}")).unwrap_or_default();
        Some(format!("tick {}, digest {digest}{branch}", history.tick))
    }

    /// That of the program which saved it.
    pub fn edition(&self) -> Edition {
        self.recorded.as_ref().map_or(Edition::Present, |recorded| recorded.edition)
    }

    /// Whether it has begun, and has been given another seed, other parameters or more events since it was read.
    pub fn is_forked(&self) -> bool {
        self.recorded.as_ref().is_some_and(|recorded| recorded.scenario.difference(&self.scenario).is_some())
    }

    pub fn annex(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let (Start::Snapshot(reader), Some(path)) = (&self.start, &self.path) else { return Ok(None) };
        locked(reader).annex(name).map_err(|error| error.of_file(path))
    }

    pub fn is_snapshot(&self) -> bool {
        matches!(self.start, Start::Snapshot(_))
    }

    pub fn is_snapshot_at(&self, path: &Path) -> bool {
        self.is_snapshot() && self.path.as_ref().is_some_and(|own| paths::is_same(own, path))
    }

    /// Whether it is a world part of the way through its history.
    pub fn has_begun(&self) -> bool {
        self.recorded.is_some()
    }

    /// The files that no output may replace, each after what to call it. A snapshot may be saved over itself, at `save`.
    pub fn inputs_but(&self, save: Option<&Path>) -> impl Iterator<Item = (&str, &Path)> {
        let own = self.path.as_deref().filter(|_| !save.is_some_and(|save| self.is_snapshot_at(save)));
        let named = self.scenario.inputs.iter().map(|path| ("an input", path.as_path()));
        own.map(|path| ("the source", path)).into_iter().chain(named)
    }

    /// That of the world once started, but for a seed that is still open.
    pub fn history(&self) -> History {
        let Some(Recorded { scenario, history, .. }) = &self.recorded else {
            let mut history = History::new(&self.scenario);
            if let Start::Arrays(import) = &self.start {
                history.branch = Branch::imported(history.tick, locked(import).fingerprint);
            }
            return history;
        };
        let mut history = history.clone();
        history.fork(scenario, &self.scenario);
        history
    }

    /// Whether its world is on `branch`. One that does not know its own is put there if it can be.
    pub fn join_branch(&mut self, branch: Branch) -> bool {
        if let Some(recorded) = self.recorded.as_mut().filter(|it| !it.knows_branch) {
            recorded.history.branch = legacy::resumed_branch(recorded.history.branch, branch);
        }
        self.history().branch == branch
    }

    /// The tick at which the world will be once started.
    pub fn tick(&self) -> u64 {
        match (&self.start, &self.recorded) {
            (Start::At(tick), _) => self.scenario.first_tick().max(*tick),
            (_, Some(recorded)) => recorded.history.tick,
            (_, None) => self.scenario.first_tick(),
        }
    }

    /// The tick from which its scenario holds. A link that starts a new world has it run from there to its own tick.
    pub fn tick_of_scenario(&self) -> u64 {
        if self.has_begun() { self.tick() } else { self.scenario.first_tick() }
    }

    pub fn is_replayed(&self) -> bool {
        matches!(self.start, Start::At(_) | Start::Replay)
    }

    /// For a world that is made by running another up to its tick.
    fn replay(&self) -> Option<Replay> {
        match (&self.start, &self.recorded) {
            (Start::At(_), _) => Some(Replay {
                timeline: Arc::new(Timeline::new(self.scenario.clone())),
                end: self.tick(),
                digest: None,
            }),
            (Start::Replay, Some(Recorded { history, digest, .. })) => {
                let timeline = history.timeline.clone()?;
                Some(Replay {
                    end: history.tick.max(timeline.origin.first_tick()),
                    timeline,
                    digest: Some(digest.clone()).filter(|it| !it.is_empty()),
                })
            }
            _ => None,
        }
    }

    /// The same, if that is all that there is to starting it.
    pub fn plain_replay(&self) -> Option<Replay> {
        self.replay().filter(|_| !self.is_forked())
    }

    /// Settles a size that is still open, for a run up to tick `end`.
    pub fn size_for(&mut self, end: u64) -> Result<()> {
        self.scenario = self.scenario.sized_for(end.saturating_sub(self.tick_of_scenario()))?;
        Ok(())
    }

    /// Refuses, at no cost, what [`Self::start`] would refuse for the scenario's sake.
    pub fn check(&self) -> Result<()> {
        if let Start::Arrays(import) = &self.start {
            locked(import).check(&self.scenario)?;
        }
        let Some(Recorded { scenario: recorded, .. }) = &self.recorded else { return self.scenario.check() };
        let fork = recorded.forked(&self.scenario, self.tick())?;
        fork.check_fork_keeps_the_plane(recorded)?;
        if self.is_reseeded { Ok(()) } else { Scenario { seed: recorded.seed, ..fork.clone() }.check_is(&fork) }
    }

    /// Reads all of a snapshot, for a caller that is about to give up a world to make room for it.
    pub fn verify(&self) -> Result<()> {
        match (&self.start, &self.recorded, &self.path) {
            (Start::Snapshot(reader), Some(recorded), Some(path)) => {
                locked(reader).verify(&recorded.scenario).map_err(|error| error.of_file(path))
            }
            _ => self.check(),
        }
    }

    pub fn start(&self, options: &Options, watcher: &mut dyn Watcher) -> Result<Simulation> {
        self.check()?;
        self.start_in(options.processor()?, options, watcher)
    }

    /// A replay that `watcher` stops gives the world as far as it got.
    pub fn start_in(&self, processor: Processor, options: &Options, watcher: &mut dyn Watcher) -> Result<Simulation> {
        let build = |scenario: &Scenario, history, watcher: &mut dyn Watcher| {
            let world = Simulation::build(scenario, options, processor.clone(), history);
            world.inspect(|world| world.warnings().iter().for_each(|warning| watcher.warn(warning)))
        };
        if let Start::Arrays(import) = &self.start {
            let scenario = self.scenario.clone().with_seed(self.scenario.seed.unwrap_or_else(Scenario::random_seed));
            let mut world =
                build(&scenario, Some(Self { scenario: scenario.clone(), ..self.clone() }.history()), watcher)?;
            locked(import).fill(&mut world)?.iter().for_each(|warning| watcher.warn(warning));
            return Ok(world);
        }
        let Some(Recorded { scenario: recorded, history, digest, .. }) = &self.recorded else {
            let mut world = build(&self.scenario, None, watcher)?;
            self.replay().map(|replay| replay.rebuild(&mut world, watcher)).transpose()?;
            return Ok(world);
        };
        self.check()?;
        let path = self.path.as_deref().unwrap_or(Path::new("the link"));
        recorded.check_fits(&processor, options.band_rows).map_err(|error| error.of_file(path))?;
        let mut world;
        if let Start::Snapshot(reader) = &self.start {
            // A crew's members each check their own blocks, as they all read at once.
            if !matches!(processor, Processor::Crew(_)) {
                locked(reader).verify(recorded).map_err(|error| error.of_file(path))?;
            }
            world = build(recorded, Some(history.clone()), watcher)?;
            // Writing is all that may be done under the lock: for anything else, a world waits for its whole batch.
            #[cfg(not(page))]
            locked(reader).load(&mut world, path).map_err(|error| error.of_file(path))?;
            #[cfg(page)]
            locked(reader).fill(&mut world).map_err(|error| error.of_file(path))?;
            snapshot::check_digest(&mut world, digest).map_err(|error| error.of_file(path))?;
        } else {
            let replay = self.replay().ok_or_else(|| Error::in_file(path, "it has no log of its edits"))?;
            world = build(&replay.timeline.origin, None, watcher)?;
            if !replay.rebuild(&mut world, watcher).map_err(|error| error.of_file(path))? {
                return Ok(world);
            }
        }
        world.adopt(&self.scenario)?;
        let is_new = |doubt: &&String| !world.warnings().contains(doubt);
        self.scenario.doubts().iter().filter(is_new).for_each(|doubt| watcher.warn(doubt));
        Ok(world)
    }
}

/// A model's own kind of file, or else a scenario.
fn read_text_source(registry: &Registry, source: impl Read, path: &Path) -> Result<Scenario> {
    let text = input::read_text(source, path, "a scenario, a snapshot, a pattern or a picture that cellarium wrote")?;
    let parse = || {
        if let Some(scenario) = registry.models().find_map(|about| (about.format?.read)(&text)) {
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
            Some(_) => document::Document::parse(&text, path)?.scenario(registry, &[]),
        }
    };
    let mut scenario = parse().map_err(|error| error.of_file(path))?;
    scenario.origins.iter_mut().for_each(|(_, position)| position.file = Some(path.to_owned()));
    Ok(scenario)
}
