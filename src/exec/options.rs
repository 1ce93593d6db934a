//! Where a simulation is asked to run, and finding the processor for that.

use std::sync::Arc;
use std::sync::Mutex;
use std::sync::OnceLock;
use std::sync::PoisonError;

use super::backend::Backend;
use super::distributed::Devices;
use super::gpu::{Adapters, Gpu};
use super::group::DeviceGroup;
use super::processor::Processor;
use crate::error::refuse;
use crate::machine::tasks;
use crate::machine::threads::{Pool, Process};
use crate::{Error, Result};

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
    pub(crate) ranks: Option<Arc<dyn DeviceGroup>>,
}

impl From<Backend> for Options {
    fn from(backend: Backend) -> Self {
        Self { backend, ..Self::default() }
    }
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
            return Ok(Processor::Group(Arc::clone(ranks)));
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

    /// The options for one of a job's processes on this host. It takes the card, or the named device, at its own
    /// number.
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
        Ok(gpus.map(|gpus| Processor::Group(Arc::new(Devices::new(gpus)))))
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
    ADAPTERS.get_or_init(Adapters::find)
}
