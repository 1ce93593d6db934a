//! Changes made by hand, and the log from which a world that has had them can be made again.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::state::State;
use super::{Branch, History};
use crate::Result;
use crate::model::{Assignment, Raster, Scenario, Stroke, Whence};
use crate::world::{Site, SiteFields};

/// It holds all that it needs, so it does the same to the same world anywhere.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Stroke(Stroke),
    /// A pattern, by its name or as pasted, with its middle at `site`.
    Stamp {
        pattern: String,
        #[serde(with = "SiteFields")]
        site: Site,
    },
    Clear,
    Set {
        name: String,
        value: String,
        /// The spelling of the raster that `value` names.
        attached: Option<String>,
    },
    Reseed(u64),
}

impl Change {
    /// Reads `given` as `--set` does, and with it any file that it names.
    pub fn setting(scenario: &Scenario, name: &str, given: &str) -> Result<Self> {
        let Assignment { slot, value, grid, .. } = scenario.parameters.read(name, given, &Whence::default())?;
        scenario.check_is(&Scenario { grid: grid.unwrap_or(scenario.grid), ..scenario.clone() })?;
        let attached = value.raster().map(|raster| raster.spelling.clone());
        Ok(Self::Set { name: slot.to_string(), value: value.to_string(), attached })
    }
}

/// The scenario that a world started with, and each change since, with its tick.
#[derive(Clone, Debug)]
pub struct Log {
    pub origin: Scenario,
    pub entries: Vec<Arc<(u64, Change)>>,
    /// Where the last entry left the world. One that is on another branch has had an edit that is not here.
    pub branch: Branch,
}

impl History {
    /// `None` if the world has had an edit or a fork that was not a [`Change`].
    pub fn whole_log(&self) -> Option<Log> {
        if self.branch == Branch::TRUNK {
            return Some(Log { origin: self.start.clone(), entries: Vec::new(), branch: self.branch });
        }
        self.log.as_deref().filter(|log| log.branch == self.branch).cloned()
    }
}

impl State {
    pub async fn change(&mut self, change: &Change) -> Result<()> {
        let log = self.history.whole_log();
        match change {
            Change::Stroke(stroke) => self.apply(stroke).await,
            Change::Stamp { pattern, site } => self.stamp(pattern, *site).await,
            Change::Clear => self.clear().await,
            Change::Reseed(seed) => self.adopt(&self.scenario.clone().with_seed(*seed)).await,
            Change::Set { name, value, attached } => {
                let raster = attached.as_deref().map(Raster::from_spelling).transpose()?;
                let attached = raster.map(|raster| (value.trim().to_owned(), Arc::new(raster))).into_iter().collect();
                let whence = Whence { attached, is_record: true, ..Whence::default() };
                let mut wanted = self.scenario.clone();
                wanted.assign(&self.scenario.parameters.read(name, value, &whence)?);
                self.adopt(&wanted).await
            }
        }?;
        self.history.log = log.map(|mut log| {
            log.entries.push(Arc::new((self.history.tick, change.clone())));
            Arc::new(Log { branch: self.history.branch, ..log })
        });
        Ok(())
    }
}
