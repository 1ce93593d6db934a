//! Where a simulation runs.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rayon::prelude::*;
use web_time::Instant;

use super::gpu::{Adapters, Gpu};
use super::team::{Crew, Devices};
use crate::error::refuse;
use crate::machine::tasks;
use crate::machine::threads::{self, Pool, Process};
use crate::model::{Pace, Scenario};
use crate::world::{Bands, Slab};
use crate::{Error, Result, text};

/// What executes a model. All backends give the same history, bit for bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// A hardware GPU where there is one that passes a short check and is the faster for a world of that size, and
    /// otherwise [`Backend::Cpu`].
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
    /// An adapter's index, or part of its name. By default the best one. With it, `Auto` means `Gpu`. Several
    /// indices with commas between, or `all`, share each world among those devices.
    pub device: Option<String>,
    /// Threads for the CPU backend. By default one for each core.
    pub threads: Option<usize>,
    /// The most rows in a band. By default the backend chooses.
    pub band_rows: Option<u32>,
    /// Uses only what every machine has: a GPU's default limits, and no wider vector instructions than the
    /// program was compiled for.
    pub portable: bool,
    /// The most worlds that a sweep or the like runs at once. On a GPU they share each dispatch. By default as many
    /// as keep the device or the threads busy, within the memory.
    pub batch: Option<usize>,
    /// The ranks that share each world, whatever the backend and the device.
    pub(crate) ranks: Option<Arc<dyn Crew>>,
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
    /// Several of the others, each of which holds a slab.
    Crew(Arc<dyn Crew>),
}

impl Options {
    pub(crate) const MOST_THREADS: usize = 1024;
    const MOST_DEVICES: usize = 64;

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
        if self.batch == Some(0) {
            refuse!("a batch must have 1 world or more");
        }
        if let Some(threads) = self.threads.filter(|threads| !(1..=Self::MOST_THREADS).contains(threads)) {
            refuse!("threads must be from 1 to {}, not {threads}", Self::MOST_THREADS);
        }
        if let Some(ranks) = &self.ranks {
            return Ok(Processor::Crew(Arc::clone(ranks)));
        }
        let on_gpus = || self.several_devices()?.map_or_else(|| gpu().map(Processor::Gpu), Ok);
        Ok(match self.backend {
            Backend::Reference => Processor::Reference,
            Backend::Gpu => on_gpus()?,
            Backend::Auto if self.device.is_some() || is_hardware() => on_gpus()?,
            Backend::Auto | Backend::Cpu if !cfg!(native) => Processor::Cpu(None),
            Backend::Auto | Backend::Cpu => Processor::Cpu(self.threads.map(Pool::new).transpose()?.map(Arc::new)),
        })
    }

    /// The same for the process with this number among those of its job on this host: it takes that one of the cards,
    /// or of the devices that are named.
    #[cfg(feature = "mpi")]
    pub(crate) fn dealt_to(&self, number_on_host: usize) -> Self {
        if !matches!(self.backend, Backend::Auto | Backend::Gpu) {
            return self.clone();
        }
        let devices = match &self.device {
            Some(wanted) => shared_adapters().each_named(wanted),
            None => (0..shared_adapters().cards()).map(|index| index.to_string()).collect(),
        };
        Self { device: devices.into_iter().cycle().nth(number_on_host), ..self.clone() }
    }

    fn several_devices(&self) -> Result<Option<Processor>> {
        let Some(wanted) = self.device.as_ref().filter(|_| cfg!(native)) else { return Ok(None) };
        check_drivers_are_ours()?;
        let several = shared_adapters().each_named(wanted);
        if several.len() > Self::MOST_DEVICES {
            refuse!("a world can be shared among at most {} devices, not {}", Self::MOST_DEVICES, several.len());
        }
        let open =
            |device: &String| Self { device: Some(device.clone()), ..self.clone() }.shared_gpu().map(Processor::Gpu);
        let gpus = (several.len() > 1).then(|| several.iter().map(open).collect::<Result<_>>()).transpose()?;
        Ok(gpus.map(|gpus| Processor::Crew(Arc::new(Devices::new(gpus)))))
    }

    /// Simulations in one process share a device, and so its compiled shaders, for as long as it works.
    pub(crate) fn shared_gpu(&self) -> Result<Gpu> {
        static OPEN: Mutex<Vec<(&wgpu::Adapter, bool, Gpu)>> = Mutex::new(Vec::new());
        if !cfg!(any(native, page)) || !tasks::can_wait() {
            return Err(Error::Device("this page cannot wait for a GPU to open".to_owned()));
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
        let gpu = Gpu::open(adapter, self.portable)?;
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
    ADAPTERS.get_or_init(|| Adapters::find())
}

impl Processor {
    pub fn backend(&self) -> Backend {
        match self {
            Self::Gpu(_) => Backend::Gpu,
            Self::Cpu(_) => Backend::Cpu,
            Self::Reference => Backend::Reference,
            Self::Crew(crew) => crew.members()[0].backend(),
        }
    }

    /// Those that this process drives.
    pub fn gpus(&self) -> Vec<Gpu> {
        match self {
            Self::Gpu(gpu) => vec![gpu.clone()],
            Self::Crew(crew) => crew.gpus(),
            Self::Cpu(_) | Self::Reference => Vec::new(),
        }
    }

    pub fn device_name(&self) -> String {
        match (self, self.install(rayon::current_num_threads)) {
            (Self::Gpu(gpu), _) => gpu.info.name.clone(),
            (Self::Crew(crew), _) => crew.name(),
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

    /// Runs a call to one of its executors. Only the host's need its threads: a world of a batch waits for the others,
    /// so it must not take up a pool that they share.
    pub fn execute<T: Send>(&self, call: impl FnOnce() -> T + Send) -> T {
        tasks::breathe();
        if matches!(self, Self::Cpu(_) | Self::Reference) { self.install(call) } else { call() }
    }

    /// As [`Self::execute`], for ticks. See [`Pool::install_ticks`].
    pub fn execute_ticks<T: Send>(&self, call: impl FnOnce() -> T + Send) -> T {
        if let Self::Cpu(Some(pool)) = self { pool.install_ticks(call) } else { self.execute(call) }
    }

    /// Metal spills even a separate card's buffers into it. A browser does not say which kind of card it has. A
    /// crew's members each answer for themselves.
    pub fn uses_host_memory(&self) -> bool {
        match self {
            Self::Gpu(gpu) => {
                gpu.shares_host_memory()
                    || matches!(gpu.info.backend, wgpu::Backend::Metal | wgpu::Backend::BrowserWebGpu)
            }
            Self::Crew(_) => false,
            Self::Cpu(_) | Self::Reference => true,
        }
    }

    /// The memory that a slab of a world takes here.
    pub fn bytes(&self, scenario: &Scenario, slab: Slab, band_rows: Option<u32>) -> Result<u64> {
        let (model, size) = (scenario.model, scenario.size());
        let layout = || model.program(size, &scenario.parameters).map(|program| program.layout);
        Ok(match (self, self.backend()) {
            (Self::Gpu(gpu), _) => layout().map(|layout| layout.bytes(layout.bands(gpu, size, slab, band_rows)))?,
            (_, Backend::Gpu) => layout()?.bytes(Bands::with_rows(slab, slab.rows)),
            (_, Backend::Reference) => model.host_bytes(slab.size(size), Pace::Reference),
            _ => model.host_bytes(slab.size(size), Pace::Fast),
        })
    }

    /// Bytes read and written in a second by a plain copy in the memory where its worlds live.
    pub fn copy_bandwidth(&self) -> Result<f64> {
        match self {
            Self::Gpu(gpu) => gpu.copy_bandwidth(),
            Self::Crew(crew) => Ok(crew.engage(crew.members().len())?.gauge(crew.members().len())?.iter().sum()),
            Self::Cpu(_) | Self::Reference => Ok(self.install(host_copy_bandwidth)),
        }
    }
}

fn host_copy_bandwidth() -> f64 {
    const BYTES: usize = 48 << 20;
    const PIECE: usize = 1 << 20;
    let (source, mut destination) = (vec![1u8; BYTES], vec![2u8; BYTES]);
    let copy = |_| {
        let started = Instant::now();
        destination.par_chunks_mut(PIECE).zip(source.par_chunks(PIECE)).for_each(|(to, from)| to.copy_from_slice(from));
        std::hint::black_box(&mut destination);
        2.0 * BYTES as f64 / started.elapsed().as_secs_f64()
    };
    (0..4).map(copy).fold(0.0, f64::max)
}
