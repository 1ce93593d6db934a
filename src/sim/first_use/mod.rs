//! What is found out about a card before it first runs a world: whether it gets that world's shaders right, and whether
//! it is faster than the CPU.

mod check;
mod records;
mod speed;

pub use self::check::{forget_verdicts, record_failure, skip_checks};
use crate::error::refuse;
use crate::exec::gpu::{ShaderVariant, is_software};
use crate::exec::{Backend, Options, Processor};
use crate::model::Scenario;
use crate::{Error, Result};

/// What to do about a card that has failed, besides using another backend.
const ADVICE: &str = if cfg!(native) {
    "`cellarium certify` checks it afresh, and prints a report to send in"
} else {
    "The page certify.html checks it afresh, and shows a report to send in"
};

/// Where a world is to run.
pub struct Choice {
    pub processor: Processor,
    /// If speed decided it, words that say so and can follow its name.
    pub why: Option<String>,
}

impl Options {
    fn leave_the_choice(&self) -> bool {
        self.backend == Backend::Auto && self.device.is_none()
    }

    /// As [`Self::processor`], but no driver is loaded for a world that no card can run.
    pub(crate) fn processor_for(&self, scenario: &Scenario) -> Result<Processor> {
        if scenario.is_endless() && self.backend != Backend::Reference { self.on_cpu() } else { self.processor() }
    }

    fn on_cpu(&self) -> Result<Processor> {
        Self { backend: Backend::Cpu, ..self.clone() }.processor()
    }
}

fn refusal(finding: &str) -> Error {
    let way_round = if cfg!(native) { "`--backend cpu`, or another driver" } else { "backend=cpu, or another browser" };
    Error::Device(format!("{finding}. Use {way_round}. {ADVICE}"))
}

impl Processor {
    /// What one of its cards gets wrong of the shaders that so many such worlds will use.
    fn finding(&self, scenario: &Scenario, worlds: u64) -> Result<Option<String>> {
        for gpu in self.gpus() {
            scenario.model.check_shaders()?;
            let in_batches = (worlds > 1 && cfg!(native)).then_some(ShaderVariant::Stacked);
            for variant in [gpu.variant(scenario.size())].into_iter().chain(in_batches) {
                if let Some(fault) = check::fault(&gpu, scenario, variant)? {
                    let (card, model) = (&gpu.info.name, scenario.model());
                    return Ok(Some(format!("{card} failed its check for the model {model}: {fault}")));
                }
            }
        }
        Ok(None)
    }

    /// Fails unless it can be trusted with a world that is about to take on this scenario, and perhaps other shaders.
    pub(super) fn require_exact(&self, scenario: &Scenario) -> Result<()> {
        self.finding(scenario, 1)?.map_or(Ok(()), |finding| Err(refusal(&finding)))
    }

    /// Returns this processor if it passes its check for `worlds` such worlds. A card that fails is an error if the
    /// user asked for it. Otherwise the CPU is used, and `warn` is told.
    pub fn verified(
        self,
        scenario: &Scenario,
        worlds: u64,
        options: &Options,
        warn: impl FnOnce(String),
    ) -> Result<Self> {
        if scenario.is_endless() {
            return self.for_plane(options, warn);
        }
        let Some(finding) = self.finding(scenario, worlds)? else { return Ok(self) };
        if !options.leave_the_choice() {
            return Err(refusal(&finding));
        }
        warn(format!("{finding}. Using the CPU instead. {ADVICE}"));
        options.on_cpu()
    }

    /// Only the host's engines can grow a world.
    fn for_plane(self, options: &Options, warn: impl FnOnce(String)) -> Result<Self> {
        if options.ranks.is_some() {
            refuse!("the endless plane cannot be shared among ranks. Leave out --distribute, or give a --size");
        }
        if options.backend == Backend::Gpu || options.backend == Backend::Auto && options.device.is_some() {
            warn("the endless plane runs on the CPU, with the same result. A GPU needs a world with a size".to_owned());
        }
        if matches!(self, Self::Cpu(_) | Self::Reference) { Ok(self) } else { options.on_cpu() }
    }

    /// As [`Self::verified`], but a card that was not asked for also gives way to a CPU that is faster.
    pub fn chosen(
        self,
        scenario: &Scenario,
        worlds: u64,
        options: &Options,
        warn: impl FnOnce(String),
    ) -> Result<Choice> {
        let processor = self.verified(scenario, worlds, options, warn)?;
        // A page has only one thread to offer. A software adapter was asked for, and a batch was chosen as a whole.
        let is_open = cfg!(native) && options.leave_the_choice();
        match &processor {
            Self::Gpu(gpu)
                if is_open && !is_software(&gpu.info) && gpu.variant(scenario.size()) != ShaderVariant::Stacked =>
            {
                speed::faster(gpu, options.on_cpu()?, scenario, worlds, options)
            }
            _ => Ok(Choice { processor, why: None }),
        }
    }
}
