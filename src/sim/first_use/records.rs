//! The memory of what has been found out about cards, in this process and in the user's cache folder.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::exec::gpu::{Gpu, ShaderVariant};
use crate::machine::{self, Identity};
use crate::model::Scenario;
use crate::world::Fingerprint;

/// A card, as its driver tells of it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Card {
    adapter: String,
    bus: String,
    api: String,
    driver: String,
}

impl Card {
    pub fn of(gpu: &Gpu) -> Self {
        let info = &gpu.info;
        Self {
            adapter: info.name.clone(),
            bus: info.device_pci_bus_id.clone(),
            api: info.backend.to_string(),
            driver: format!("{} {}", info.driver, info.driver_info),
        }
    }
}

/// What a finding is about.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Subject {
    card: Card,
    /// A fingerprint of their text. A model's name would not do, since two models can share one.
    shaders: String,
    question: String,
}

/// What else must be the same for a finding from another process to hold.
#[derive(PartialEq, Serialize, Deserialize)]
struct Circumstances {
    subject: Subject,
    /// A cluster's nodes share a home folder, but not their faults.
    host: Option<String>,
    /// Metal's driver has no version but the system's.
    system: Option<String>,
    /// Another may translate the same shaders differently.
    version: String,
}

#[derive(Serialize, Deserialize)]
struct Record<T> {
    circumstances: Circumstances,
    finding: T,
}

/// One kind of finding, as far as this process knows.
pub struct Findings<T>(Mutex<BTreeMap<Subject, T>>);

impl<T: Clone + Serialize + DeserializeOwned> Findings<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    /// What is known or on record, or else what `find_out` says. An error is not kept, since it may pass.
    pub fn get(&self, subject: Subject, find_out: impl FnOnce() -> Result<T>) -> Result<T> {
        // Held throughout, so that a sweep's threads wait for one answer.
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(finding) = known.get(&subject) {
            return Ok(finding.clone());
        }
        let finding = match subject.recall() {
            Some(finding) => finding,
            None => find_out().inspect(|finding| _ = subject.store(finding))?,
        };
        known.insert(subject, finding.clone());
        Ok(finding)
    }
}

impl Subject {
    /// About the shaders of `scenario`, in this variant.
    pub fn new(gpu: &Gpu, scenario: &Scenario, variant: ShaderVariant, question: String) -> Result<Self> {
        let shaders = scenario.model.program(scenario.size(), &scenario.parameters)?.shaders();
        let text: String = shaders.into_iter().map(|shader| variant.ingredients(shader, scenario.grid())).collect();
        Ok(Self { card: Card::of(gpu), shaders: Fingerprint::of(&[text.as_bytes()]).to_string(), question })
    }

    fn circumstances(&self) -> Circumstances {
        let Identity { host, system_version: system, .. } = machine::identity();
        Circumstances { subject: self.clone(), host, system, version: env!("CARGO_PKG_VERSION").to_owned() }
    }

    fn file(&self) -> Option<PathBuf> {
        let name = format!("{:08x}.json", crc32fast::hash(&serde_json::to_vec(&self.circumstances()).ok()?));
        Some(machine::identity().cache_folder?.join("cellarium").join("checked").join(name))
    }

    fn recall<T: DeserializeOwned>(&self) -> Option<T> {
        let record: Record<T> = serde_json::from_slice(&std::fs::read(self.file()?).ok()?).ok()?;
        (record.circumstances == self.circumstances()).then_some(record.finding)
    }

    /// Writes a finding for later processes. If that fails, they only have to find out again.
    pub fn store(&self, finding: &impl Serialize) -> Option<()> {
        let (file, record) = (self.file()?, Record { circumstances: self.circumstances(), finding });
        std::fs::create_dir_all(file.parent()?).ok()?;
        std::fs::write(file, serde_json::to_vec_pretty(&record).ok()?).ok()
    }

    pub fn forget(&self) -> Option<()> {
        std::fs::remove_file(self.file()?).ok()
    }
}
