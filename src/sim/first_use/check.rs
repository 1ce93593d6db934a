//! Whether a card gets a world's shaders right, by a small trial that has the same ones.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::records::{Card, Findings, Subject};
use crate::exec::gpu::{Gpu, ShaderVariant, is_software};
use crate::exec::{Options, Processor};
use crate::model::{Cells, Model, Scenario, SizeTier, Statistics, Trial};
use crate::sim::Counts;
use crate::sim::simulation::Simulation;
use crate::world::{Digest, Edges, View};
use crate::{Error, Result};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Exact,
    /// With what it got wrong.
    Wrong(String),
}

static VERDICTS: Findings<Verdict> = Findings::new();
static UNCHECKED: Mutex<BTreeSet<Card>> = Mutex::new(BTreeSet::new());

/// Lets this process use the device whatever is on record, for a caller that will judge it afresh.
pub fn skip_checks(gpu: &Gpu) {
    UNCHECKED.lock().unwrap_or_else(PoisonError::into_inner).insert(Card::of(gpu));
}

/// Puts on record, for later processes, that the device cannot be trusted with any of a model's shaders.
pub fn record_failure(gpu: &Gpu, model: &'static dyn Model, fault: String) -> Result<()> {
    let verdict = Verdict::Wrong(fault);
    subjects(gpu, model)?.iter().for_each(|subject| _ = subject.store(&verdict));
    Ok(())
}

/// Drops the verdicts on record, so that each kind of the model's shaders is checked again when it is next used.
pub fn forget_verdicts(gpu: &Gpu, model: &'static dyn Model) -> Result<()> {
    subjects(gpu, model)?.iter().for_each(|subject| _ = subject.forget());
    Ok(())
}

fn subjects(gpu: &Gpu, model: &'static dyn Model) -> Result<Vec<Subject>> {
    let mut subjects = Vec::new();
    for trial in model.about().trials.iter().filter(|_| !is_trusted(gpu)) {
        for edges in [Edges::Torus, Edges::Walls] {
            let small = trial.scenario(model, SizeTier::SMALLEST)?.with_edges(edges);
            for variant in ShaderVariant::ALL {
                subjects.push(subject(gpu, &small, variant)?);
            }
        }
    }
    Ok(subjects)
}

fn subject(gpu: &Gpu, small: &Scenario, variant: ShaderVariant) -> Result<Subject> {
    Subject::new(gpu, small, variant, format!("exactness with {}", small.edges()))
}

/// The tests run on software adapters. In a browser, its own compiler stands before any adapter.
fn is_trusted(gpu: &Gpu) -> bool {
    is_software(&gpu.info) && cfg!(native)
}

/// What the device gets wrong of the shaders that a world will use, in this variant.
pub fn fault(gpu: &Gpu, scenario: &Scenario, variant: ShaderVariant) -> Result<Option<String>> {
    if is_trusted(gpu) || UNCHECKED.lock().unwrap_or_else(PoisonError::into_inner).contains(&Card::of(gpu)) {
        return Ok(None);
    }
    for (trial, small) in trials_for(scenario)? {
        match VERDICTS.get(subject(gpu, &small, variant)?, || judge(gpu, trial, &small, variant)) {
            Ok(Verdict::Exact) => {}
            Ok(Verdict::Wrong(fault)) | Err(Error::Device(fault)) => return Ok(Some(fault)),
            Err(other) => return Err(other),
        }
    }
    Ok(None)
}

/// The smallest form of the first trial that has the world's shaders, with the world's edges. Events can bring in other
/// shaders, so a world with events gets all trials. So does a world that matches none.
fn trials_for(scenario: &Scenario) -> Result<Vec<(&'static Trial, Scenario)>> {
    let model = scenario.model;
    let ticks_of = |it: &Scenario| model.program(it.size(), &it.parameters).map(|program| program.shaders_of_ticks());
    let (wanted, mut all) = (ticks_of(scenario)?, Vec::new());
    for trial in model.about().trials {
        let small = trial.scenario(model, SizeTier::SMALLEST)?.with_edges(scenario.edges()).with_rules_of(scenario);
        if scenario.events.is_empty() && ticks_of(&small)? == wanted {
            return Ok(vec![(trial, small)]);
        }
        all.push((trial, small));
    }
    Ok(all)
}

fn judge(gpu: &Gpu, trial: &Trial, small: &Scenario, variant: ShaderVariant) -> Result<Verdict> {
    // A model file may fault in its trial, and a card must then do so in the same words.
    let outcome = |processor, band_rows| match Outcome::of(small, processor, band_rows) {
        Err(Error::Input(cause)) => Ok(Err(cause.to_string())),
        other => other.map(Ok),
    };
    let expected = outcome(Processor::Cpu(None), None)?;
    // A batch's worlds have one band each.
    let banded = (variant != ShaderVariant::Stacked).then(|| Some(trial.band_rows(SizeTier::SMALLEST)));
    for band_rows in [None].into_iter().chain(banded) {
        let difference = match (outcome(Processor::Gpu(gpu.in_variant(variant)), band_rows)?, &expected) {
            (Ok(found), Ok(expected)) => found.difference(expected),
            (Ok(_), Err(fault)) => Some(format!("it missed a fault: {fault}")),
            // Also where the cells that it read out were none that could be written back.
            (Err(cause), expected) => Some(cause).filter(|cause| expected.as_ref().err() != Some(cause)),
        };
        if let Some(difference) = difference {
            return Ok(Verdict::Wrong(difference));
        }
    }
    Ok(Verdict::Exact)
}

/// What a trial comes to.
struct Outcome {
    digest: Digest,
    /// The statistics of the last tick, and those of a table's row.
    statistics: [Statistics; 2],
    picture: Vec<u32>,
}

impl Outcome {
    fn of(small: &Scenario, processor: Processor, band_rows: Option<u32>) -> Result<Self> {
        let mut world = Simulation::unchecked(small, &Options { band_rows, ..Options::default() }, processor, None)?;
        let all = small.size().rect();
        // Each length of stride has a shader of its own.
        for ticks in 1..small.model.program(small.size(), &small.parameters)?.strides.len() as u64 {
            world.advance(ticks)?;
        }
        // Saving and resuming take the cells out and put them back, and a fault there shows in all that follows.
        for chunk in Cells::chunks(small.model, all) {
            let cells = world.read_chunk(chunk)?;
            world.restore_chunk(&cells)?;
        }
        // Half of the ticks count their events as for a table.
        world.advance(Trial::TICKS / 2 - world.history.tick)?;
        world.counts = Some(Counts::FIRST);
        world.advance(Trial::TICKS - world.history.tick)?;
        let shading = world.shading(0)?;
        let picture = world.paint(View::covering(all, 2, 2), &shading)?.into_host()?;
        Ok(Self { digest: world.digest()?, statistics: [world.statistics()?, world.row()?], picture })
    }

    fn difference(&self, expected: &Self) -> Option<String> {
        if self.digest != expected.digest {
            Some(format!("the digest is {}, and should be {}", self.digest, expected.digest))
        } else if self.statistics != expected.statistics {
            Some("its statistics are not the CPU's".to_owned())
        } else {
            (self.picture != expected.picture).then(|| "its picture is not the CPU's".to_owned())
        }
    }
}
