//! A backend with its device or its threads in hand.

use rayon::prelude::*;
use std::sync::Arc;
use web_time::Instant;

use super::backend::Backend;
use super::gpu::Gpu;
use super::group::{DeviceGroup, GroupMember};
use crate::Result;
use crate::machine::tasks;
use crate::machine::threads::{self, Pool};
use crate::model::{HostBackend, Scenario};
use crate::world::{Bands, Partition};

/// A backend with its resources in hand.
#[derive(Clone, Debug)]
pub enum Processor {
    Gpu(Gpu),
    /// With a pool of its own, or else on the threads of whoever calls.
    Cpu(Option<Arc<Pool>>),
    Reference,
    /// Several of the others, each of which holds a partition.
    Group(Arc<dyn DeviceGroup>),
}

impl Processor {
    pub fn backend(&self) -> Backend {
        match self {
            Self::Gpu(_) => Backend::Gpu,
            Self::Cpu(_) => Backend::Cpu,
            Self::Reference => Backend::Reference,
            Self::Group(group) => group.members()[0].backend(),
        }
    }

    /// The GPUs that this process drives.
    pub fn gpus(&self) -> Vec<Gpu> {
        match self {
            Self::Gpu(gpu) => vec![gpu.clone()],
            Self::Group(group) => group.gpus(),
            Self::Cpu(_) | Self::Reference => Vec::new(),
        }
    }

    /// How it is known to the leader of a group that it is part of.
    pub fn as_member(&self, title: String, host: String) -> GroupMember {
        let threads = (self.backend() != Backend::Gpu).then(|| self.install(rayon::current_num_threads));
        GroupMember { title, host, device: self.device_name(), threads }
    }

    pub fn device_name(&self) -> String {
        match (self, self.install(rayon::current_num_threads)) {
            (Self::Gpu(gpu), _) => gpu.info.name.clone(),
            (Self::Group(group), _) => group.name(),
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
        tasks::yield_now();
        if matches!(self, Self::Cpu(_) | Self::Reference) { self.install(call) } else { call() }
    }

    /// As [`Self::execute`], for ticks. See [`Pool::install_ticks`].
    pub fn execute_ticks<T: Send>(&self, call: impl FnOnce() -> T + Send) -> T {
        if let Self::Cpu(Some(pool)) = self { pool.install_ticks(call) } else { self.execute(call) }
    }

    /// Metal spills even a separate card's buffers into it. A browser does not say which kind of card it has. A
    /// device group's members each answer for themselves.
    pub fn uses_host_memory(&self) -> bool {
        match self {
            Self::Gpu(gpu) => {
                gpu.shares_host_memory()
                    || matches!(gpu.info.backend, wgpu::Backend::Metal | wgpu::Backend::BrowserWebGpu)
            }
            Self::Group(_) => false,
            Self::Cpu(_) | Self::Reference => true,
        }
    }

    /// The memory that a partition of a world takes here.
    pub fn bytes(&self, scenario: &Scenario, partition: Partition, band_rows: Option<u32>) -> Result<u64> {
        let (model, size) = (scenario.model, scenario.size());
        let layout = || model.program(size, &scenario.parameters).map(|program| program.layout);
        Ok(match (self, self.backend()) {
            (Self::Gpu(gpu), _) => {
                layout().map(|layout| layout.bytes(layout.bands(gpu, size, partition, band_rows)))?
            }
            (_, Backend::Gpu) => layout()?.bytes(Bands::with_rows(partition, partition.rows)),
            (_, Backend::Reference) => model.host_bytes(partition.size(size), HostBackend::Reference),
            _ => model.host_bytes(partition.size(size), HostBackend::Cpu),
        })
    }

    /// Bytes read and written in a second by a plain copy in the memory where its worlds live.
    pub fn copy_bandwidth(&self) -> Result<f64> {
        match self {
            Self::Gpu(gpu) => gpu.copy_bandwidth(),
            Self::Group(group) => {
                Ok(group.connect(group.members().len())?.measure_bandwidths(group.members().len())?.iter().sum())
            }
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
