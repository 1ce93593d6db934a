//! The check that a graphics card gets before it first runs a model, and the memory of how that went.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use super::state::State;
use crate::exec::gpu::{Batch, Gpu, is_software};
use crate::exec::{Backend, Options, Processor};
use crate::machine::tasks::block_on;
use crate::machine::{self, Identity};
use crate::model::{Model, Rung, Trial};
use crate::{Error, Result};

/// How a device did on a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Exact,
    /// With what it got wrong.
    Wrong(String),
}

/// What a verdict is about.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Subject {
    adapter: String,
    bus: String,
    api: String,
    driver: String,
    model: String,
}

impl Subject {
    fn of(gpu: &Gpu, model: &dyn Model) -> Self {
        let info = &gpu.info;
        Self {
            adapter: info.name.clone(),
            bus: info.device_pci_bus_id.clone(),
            api: info.backend.to_string(),
            driver: format!("{} {}", info.driver, info.driver_info),
            model: model.about().name.to_owned(),
        }
    }
}

/// What else must be the same for a verdict from another process to hold.
#[derive(PartialEq, Serialize, Deserialize)]
struct Circumstances {
    subject: Subject,
    /// A cluster's nodes share a home folder, but not their faults.
    host: Option<String>,
    /// Metal's driver has no version but the system's.
    system: Option<String>,
    /// A checksum of the model's shaders.
    shaders: u32,
}

#[derive(Serialize, Deserialize)]
struct Record {
    circumstances: Circumstances,
    verdict: Verdict,
}

impl Circumstances {
    fn of(gpu: &Gpu, model: &'static dyn Model) -> Result<Self> {
        let sources: String = model.shaders()?.into_iter().map(|(_, source)| source).collect();
        let Identity { host, system_version: system, .. } = machine::identity();
        Ok(Self { subject: Subject::of(gpu, model), host, system, shaders: crc32fast::hash(sources.as_bytes()) })
    }

    fn file(&self) -> Option<PathBuf> {
        let name = format!("{:08x}.json", crc32fast::hash(&serde_json::to_vec(self).ok()?));
        Some(machine::identity().cache_folder?.join("cellarium").join("checked").join(name))
    }

    fn recall(&self) -> Option<Verdict> {
        let record: Record = serde_json::from_slice(&std::fs::read(self.file()?).ok()?).ok()?;
        (record.circumstances == *self).then_some(record.verdict)
    }

    /// A record that cannot be written or read only means another check.
    fn store(self, verdict: Verdict) -> Option<()> {
        let file = self.file()?;
        std::fs::create_dir_all(file.parent()?).ok()?;
        std::fs::write(file, serde_json::to_vec_pretty(&Record { circumstances: self, verdict }).ok()?).ok()
    }
}

fn known_to_this_process() -> MutexGuard<'static, BTreeMap<Subject, Verdict>> {
    static KNOWN: Mutex<BTreeMap<Subject, Verdict>> = Mutex::new(BTreeMap::new());
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Lets this process use the device for the model whatever is on record, for a caller that will judge it afresh.
pub fn waive(gpu: &Gpu, model: &dyn Model) {
    known_to_this_process().insert(Subject::of(gpu, model), Verdict::Exact);
}

/// Puts a verdict on record for later processes.
pub fn remember(gpu: &Gpu, model: &'static dyn Model, verdict: Verdict) -> Result<()> {
    if !is_software(&gpu.info) {
        Circumstances::of(gpu, model)?.store(verdict);
    }
    Ok(())
}

fn verdict(gpu: &Gpu, model: &'static dyn Model) -> Result<Verdict> {
    // Held throughout, so that a sweep's threads wait for one check.
    let mut known = known_to_this_process();
    let subject = Subject::of(gpu, model);
    if let Some(verdict) = known.get(&subject) {
        return Ok(verdict.clone());
    }
    let circumstances = Circumstances::of(gpu, model)?;
    let verdict = match circumstances.recall() {
        Some(verdict) => verdict,
        None => match check(gpu, model) {
            // A device that fails today may work tomorrow, so that is not put on record.
            Err(Error::Device(cause)) => Verdict::Wrong(cause),
            outcome => {
                let verdict = outcome?;
                circumstances.store(verdict.clone());
                verdict
            }
        },
    };
    Ok(known.entry(subject).or_insert(verdict).clone())
}

fn check(gpu: &Gpu, model: &'static dyn Model) -> Result<Verdict> {
    let Some(trial) = model.about().trials.first() else { return Ok(Verdict::Exact) };
    let scenario = trial.scenario(model, Rung::SMALLEST)?;
    let digest_on = |processor, band_rows| {
        block_on(async {
            let options = Options { band_rows, ..Options::default() };
            let mut world = State::new(&scenario, &options, processor, None).await?;
            world.advance(Trial::TICKS, None).await?;
            world.digest().await
        })
    };
    let known = trial.digest(Rung::SMALLEST).map_or_else(|| digest_on(Processor::Reference, None), Ok)?;
    // A batch has shaders of its own, and needs threads.
    let batched = cfg!(native).then(|| (Batch::new(1, 0).gpu(gpu), None));
    for (gpu, band_rows) in [(gpu.clone(), Some(trial.band_rows(Rung::SMALLEST)))].into_iter().chain(batched) {
        let found = digest_on(Processor::Gpu(gpu), band_rows)?;
        if found != known {
            return Ok(Verdict::Wrong(format!("the digest is {found}, and should be {known}")));
        }
    }
    Ok(Verdict::Exact)
}

impl Processor {
    /// This processor, if it can be trusted with `model`. A card that cannot is an error if it was asked for, and
    /// otherwise gives way to the CPU. `warn` hears of that, and of any other doubt about the card.
    pub fn vetted(self, model: &'static dyn Model, options: &Options, mut warn: impl FnMut(String)) -> Result<Self> {
        let mut failed = None;
        for gpu in self.gpus() {
            // In a browser, its own compiler stands before any adapter.
            match if is_software(&gpu.info) && cfg!(native) { Verdict::Exact } else { verdict(&gpu, model)? } {
                Verdict::Exact => gpu.doubt.iter().for_each(|doubt| warn(doubt.to_string())),
                Verdict::Wrong(cause) => failed = failed.or(Some((gpu, cause))),
            }
        }
        let Some((gpu, cause)) = failed else { return Ok(self) };
        let finding = format!("{} failed its check for the model {}: {cause}", gpu.info.name, model.about().name);
        let (advice, way_round) = if cfg!(native) {
            (
                "`cellarium certify` checks it afresh, and prints a report to send in",
                "`--backend cpu`, or another driver",
            )
        } else {
            ("The page certify.html checks it afresh, and shows a report to send in", "backend=cpu, or another browser")
        };
        if options.backend != Backend::Auto || options.device.is_some() {
            return Err(Error::Device(format!("{finding}. Use {way_round}. {advice}")));
        }
        warn(format!("{finding}. Using the CPU instead. {advice}"));
        Options { backend: Backend::Cpu, ..options.clone() }.processor()
    }
}
