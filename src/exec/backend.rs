//! Where a simulation runs.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::gpu::{Adapters, Gpu};
use crate::error::refuse;
use crate::machine::threads::{self, Pool, Process};
use crate::{Error, Result, text};

/// What executes a model. All backends give the same history, bit for bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// A hardware GPU where there is one that passes a short check, and otherwise [`Backend::Cpu`].
    #[default]
    Auto,
    /// Compute shaders, even on a software adapter.
    Gpu,
    /// Threads and vector instructions.
    Cpu,
    /// The plain, slow version against which the others are checked.
    Reference,
}

impl Backend {
    const ALL: [Self; 4] = [Self::Auto, Self::Gpu, Self::Cpu, Self::Reference];
    const NAMES: [&str; 4] = ["auto", "gpu", "cpu", "reference"];
}

impl std::str::FromStr for Backend {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        Ok(Self::ALL[text::choose("backend", given, &Self::NAMES)?])
    }
}

impl std::fmt::Display for Backend {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(Self::NAMES[*self as usize])
    }
}

/// Where and how a simulation runs. None of it changes a result.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// By default [`Backend::Auto`].
    pub backend: Backend,
    /// An adapter's index, or part of its name. By default the best one. With it, `Auto` means `Gpu`.
    pub device: Option<String>,
    /// Threads for the CPU backend. By default one for each core.
    pub threads: Option<usize>,
    /// The most rows in a band. By default the backend chooses.
    pub band_rows: Option<u32>,
    /// Uses only what every machine has: a GPU's default limits, and no wider vector instructions than the
    /// program was compiled for.
    pub portable: bool,
}

impl From<Backend> for Options {
    fn from(backend: Backend) -> Self {
        Self { backend, ..Self::default() }
    }
}

/// A backend with its resources in hand.
#[derive(Clone, Debug)]
pub enum Processor {
    Gpu(Gpu),
    /// With a pool of its own, or else on the threads of whoever calls.
    Cpu(Option<Arc<Pool>>),
    Reference,
}

impl Options {
    pub(crate) const MOST_THREADS: usize = 1024;

    pub(crate) fn processor(&self) -> Result<Processor> {
        let is_hardware = || cfg!(native) && check_drivers_are_ours().is_ok() && shared_adapters().has_hardware();
        self.processor_with(|| self.shared_gpu(), is_hardware)
    }

    /// As [`Self::processor`], for a caller with a device of its own.
    pub(crate) fn processor_with(
        &self,
        gpu: impl FnOnce() -> Result<Gpu>,
        is_hardware: impl FnOnce() -> bool,
    ) -> Result<Processor> {
        if self.band_rows == Some(0) {
            refuse!("band rows must be 1 or more");
        }
        if let Some(threads) = self.threads.filter(|threads| !(1..=Self::MOST_THREADS).contains(threads)) {
            refuse!("threads must be from 1 to {}, not {threads}", Self::MOST_THREADS);
        }
        Ok(match self.backend {
            Backend::Reference => Processor::Reference,
            Backend::Gpu => Processor::Gpu(gpu()?),
            Backend::Auto if self.device.is_some() || is_hardware() => Processor::Gpu(gpu()?),
            Backend::Auto | Backend::Cpu => Processor::Cpu(self.threads.map(Pool::new).transpose()?.map(Arc::new)),
        })
    }

    /// Simulations in one process share a device, and so its compiled shaders, for as long as it works.
    pub(crate) fn shared_gpu(&self) -> Result<Gpu> {
        static OPEN: Mutex<Vec<(&wgpu::Adapter, bool, Gpu)>> = Mutex::new(Vec::new());
        if !cfg!(native) {
            return Err(Error::Device("a page cannot wait for a GPU to open".to_owned()));
        }
        check_drivers_are_ours()?;
        let adapter = shared_adapters().choose(self.device.as_deref())?;
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        open.retain(|(.., gpu)| gpu.check().is_ok());
        if let Some((.., gpu)) =
            open.iter().find(|(known, portable, _)| (*known, *portable) == (adapter, self.portable))
        {
            return Ok(gpu.clone());
        }
        let gpu = pollster::block_on(shared_adapters().open(adapter, self.portable))?;
        open.push((adapter, self.portable, gpu.clone()));
        Ok(gpu)
    }
}

static DRIVERS_LOADED_IN: OnceLock<Process> = OnceLock::new();

/// A driver's threads do not survive a fork, and any call to it might wait for them for ever.
pub fn check_drivers_are_ours() -> Result<()> {
    if DRIVERS_LOADED_IN.get().is_none_or(|process| process.is_current()) {
        return Ok(());
    }
    let cause = "a GPU cannot be used after a fork from a process that had looked for one";
    Err(Error::Device(format!("{cause}. Start processes with `spawn`, or use the backend `cpu`")))
}

pub fn shared_adapters() -> &'static Adapters {
    static ADAPTERS: OnceLock<Adapters> = OnceLock::new();
    DRIVERS_LOADED_IN.get_or_init(Process::current);
    ADAPTERS.get_or_init(|| pollster::block_on(Adapters::find()))
}

impl Processor {
    pub fn backend(&self) -> Backend {
        match self {
            Self::Gpu(_) => Backend::Gpu,
            Self::Cpu(_) => Backend::Cpu,
            Self::Reference => Backend::Reference,
        }
    }

    pub fn device_name(&self) -> String {
        match (self, self.install(rayon::current_num_threads)) {
            (Self::Gpu(gpu), _) => gpu.info.name.clone(),
            (Self::Reference, _) | (_, 1) => "CPU, 1 thread".to_owned(),
            (_, threads) => format!("CPU, {threads} threads"),
        }
    }

    /// Runs `work` where its parallel loops get this processor's threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match self {
            Self::Cpu(Some(pool)) => pool.install(work),
            _ => threads::shared(work),
        }
    }

    /// See [`Pool::install_ticks`].
    pub fn install_ticks<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match self {
            Self::Cpu(Some(pool)) => pool.install_ticks(work),
            _ => self.install(work),
        }
    }

    /// Metal spills even a separate card's buffers into it.
    pub fn uses_host_memory(&self) -> bool {
        !matches!(self, Self::Gpu(gpu) if !gpu.shares_host_memory() && gpu.info.backend != wgpu::Backend::Metal)
    }
}
