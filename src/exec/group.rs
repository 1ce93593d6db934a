//! Those who share a world, as their leader sees them: devices in one process, or ranks.

use std::panic::RefUnwindSafe;

use serde::{Deserialize, Serialize};

use super::Backend;
use super::gpu::Gpu;
use super::requests::{Envelope, Reply, Request};
use crate::Result;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GroupMember {
    /// What messages call it, such as `rank 3 on node7`.
    pub title: String,
    /// Members with the same host share that host's memory.
    pub host: String,
    pub device: String,
    /// `None` on a GPU.
    pub threads: Option<usize>,
}

impl GroupMember {
    pub fn backend(&self) -> Backend {
        self.threads.map_or(Backend::Gpu, |_| Backend::Cpu)
    }
}

pub trait DeviceGroup: std::fmt::Debug + Send + Sync + RefUnwindSafe {
    /// From north to south.
    fn members(&self) -> &[GroupMember];

    /// Whether the members are MPI ranks, each of which must get its full share. Devices can make up for one that lacks
    /// memory, and a world with few rows uses fewer of them.
    fn are_ranks(&self) -> bool;

    /// The GPUs that this process must check before it trusts them.
    fn gpus(&self) -> Vec<Gpu>;

    /// Gets the first `count` of them ready to hold one world.
    fn connect(&self, count: usize) -> Result<Box<dyn Connection>>;
}

impl dyn DeviceGroup {
    /// Such as `3 ranks: 2 × NVIDIA H100 + NVIDIA A100`.
    pub fn name(&self) -> String {
        let mut kinds: Vec<(&str, usize)> = Vec::new();
        for member in self.members() {
            match kinds.iter_mut().find(|(device, _)| *device == member.device) {
                Some((_, count)) => *count += 1,
                None => kinds.push((&member.device, 1)),
            }
        }
        let spelt =
            |(device, count): (&str, usize)| if count == 1 { device.into() } else { format!("{count} × {device}") };
        let (count, noun) = (self.members().len(), if self.are_ranks() { "ranks" } else { "devices" });
        format!("{count} {noun}: {}", kinds.into_iter().map(spelt).collect::<Vec<_>>().join(" + "))
    }
}

/// A device group at work on one world, which ends when this is dropped.
pub trait Connection: Send {
    /// Has those members carry out their requests, all at once, and gives their replies in the same order. One that
    /// stopped only because another had failed says [`Cancelled`](crate::Error::Cancelled).
    fn ask(&mut self, envelopes: Vec<(usize, Envelope)>) -> Vec<Result<Reply>>;
}

impl dyn Connection {
    /// The first `count` members' [bandwidths](Processor::copy_bandwidth).
    pub fn measure_bandwidths(&mut self, count: usize) -> Result<Vec<f64>> {
        let replies = self.ask((0..count).map(|member| (member, Request::MeasureBandwidth.into())).collect());
        replies.into_iter().map(|reply| Ok(reply?.figures[0] as f64)).collect()
    }
}
