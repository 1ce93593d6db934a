//! The snapshot that is already where a run saves: carrying it on, or keeping it.

use std::path::Path;

use crate::experiment::{Source, Watcher};
use crate::files::output::Output;
use crate::files::previous::Previous;
use crate::files::{input, paths};
use crate::io::legacy::{self, FormatVersion};
use crate::io::snapshot;
use crate::model::{Difference, Registry};
use crate::sim::{History, Simulation};
use crate::{Error, Result, text};

/// The snapshot at `path`, if it is a moment of the history that `source` starts.
pub fn resume(registry: &Registry, path: &Path, source: &Source, watcher: &mut dyn Watcher) -> Result<Source> {
    let mut saved = Source::from_file(registry, path)?;
    if !saved.is_snapshot() {
        return Err(Error::in_file(path, "cannot resume from it, as it is not a snapshot"));
    }
    let History { start: mut wanted, branch, .. } = source.history();
    // A job that an earlier version began goes on by the rules of that version.
    let History { start: found, has_moved_to_plane, .. } = saved.history();
    legacy::keep_former_rules(&mut wanted, &found)?.iter().for_each(|note| watcher.note(note));
    legacy::keep_pattern_in_middle(&mut wanted, &found, has_moved_to_plane).inspect(|note| watcher.note(note));
    let is_as_read_earlier = || {
        let mut earlier = wanted.clone();
        legacy::aim_all_as_before(&mut earlier);
        found.difference(&earlier).is_none()
            || legacy::read_maps_again(&mut earlier, FormatVersion::V2).is_ok() && found.difference(&earlier).is_none()
    };
    if let Some(Difference { what, ours: found, theirs: wanted }) =
        found.difference(&wanted).filter(|_| !is_as_read_earlier())
    {
        let cause = format!("cannot resume another scenario: its {what} is {found}, and this run's is {wanted}");
        return Err(Error::in_file(path, cause));
    }
    if !saved.join_branch(branch) {
        let start = source.path.as_ref().map_or_else(|| "this scenario".to_owned(), |path| path.display().to_string());
        let cause = format!(
            "cannot resume another history: it and {start} differ by a fork, an edit or imported arrays. To carry it \
             on as it is, give it as SOURCE"
        );
        return Err(Error::in_file(path, cause));
    }
    let [saved_tick, source_tick] = [&saved, source].map(|it| text::grouped(it.tick()));
    let instead = match &source.path {
        Some(other) if source.has_begun() && !paths::is_same(other, path) => {
            format!(", in place of {}, which is the same history at tick {source_tick}", other.display())
        }
        _ => String::new(),
    };
    watcher.note(&format!("Resuming {} at tick {saved_tick}{instead}.", path.display()));
    Ok(saved)
}

/// How a snapshot stands to a world that is about to be saved in its place.
#[derive(Clone, Copy, PartialEq)]
pub enum ExistingSnapshot {
    AnotherWorld,
    /// The same history, at this later tick.
    Later(u64),
}

impl ExistingSnapshot {
    /// `None` if nothing would be lost.
    pub fn of(registry: &Registry, output: &Output, world: &Simulation) -> Option<Self> {
        let path = output.existing().filter(|path| snapshot::is_one(path))?;
        let ours = world.history();
        match Source::from_file(registry, path).map(|saved| saved.history()) {
            Ok(saved) if saved.start.difference(&ours.start).is_none() && saved.branch == ours.branch => {
                (saved.tick > ours.tick).then_some(Self::Later(saved.tick))
            }
            // A snapshot that does not open is kept too, since a newer program may have written it.
            _ => Some(Self::AnotherWorld),
        }
    }
}

/// The name of something that the snapshot at `save` has gathered, and that is not among `kept`.
pub fn annex_other_than(save: &Output, kept: &[&str]) -> Option<String> {
    let (reader, _) = input::open(save.existing()?).and_then(snapshot::Reader::new).ok()?;
    reader.annex_names().into_iter().find(|name| !kept.contains(&&**name))
}

/// Copies a snapshot, unless it has been set aside already. It stays where it is too, for a job that is requeued.
pub fn keep_for_annex(save: &Output, annex: &str, watcher: &mut dyn Watcher) -> Result<()> {
    if save.existing().is_some() {
        let (name, annex, copy) = (save.path().display(), annex.escape_debug(), Previous::copy(save, tick_of)?);
        watcher.warn(&format!("{name} holds {annex}, which this run does not carry on. It is kept as {copy}"));
    }
    Ok(())
}

/// A snapshot's tick, which is its worth as a copy.
pub fn tick_of(path: &Path) -> u64 {
    input::open(path).and_then(snapshot::Reader::new).map_or(0, |(_, provenance)| provenance.tick)
}
