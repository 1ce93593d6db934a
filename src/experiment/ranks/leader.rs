//! The ranks as a device group. The leader is also the first of them.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::transport::{self, Failure, MpiTransport};
use crate::Result;
use crate::exec::Processor;
use crate::exec::distributed::PartitionWorker;
use crate::exec::gpu::Gpu;
use crate::exec::group::{Connection, DeviceGroup, GroupMember};
use crate::exec::requests::{Envelope, Reply, Request};
use crate::machine::signals::StopSignal;
use crate::model::Scenario;

/// A request with its scenario as text. `None` dismisses a rank.
pub type Sent = Option<(Request, Option<String>)>;

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub outcome: Result<Reply, Failure>,
    /// The signal that has asked the rank to stop, if any has.
    pub signal: Option<i32>,
}

/// The ranks of a job, which hold one world at a time.
#[derive(Debug)]
pub struct Ranks {
    pub members: Vec<GroupMember>,
    pub processor: AssertUnwindSafe<Processor>,
    /// The leader's own, through which it hears of other ranks' signals too.
    pub stop_signal: StopSignal,
}

impl DeviceGroup for Ranks {
    fn members(&self) -> &[GroupMember] {
        &self.members
    }

    fn are_ranks(&self) -> bool {
        true
    }

    /// Each rank has checked its own.
    fn gpus(&self) -> Vec<Gpu> {
        Vec::new()
    }

    fn connect(&self, count: usize) -> Result<Box<dyn Connection>> {
        let own = PartitionWorker::new(self.processor.clone(), Arc::new(MpiTransport));
        Ok(Box::new(RankConnection {
            own,
            title: self.members[0].title.clone(),
            count,
            stop_signal: self.stop_signal.clone(),
        }))
    }
}

/// A rank that fails in a tick cannot tell the others, who are waiting for its rows, so it ends the job.
pub fn handle_or_abort(worker: &mut PartitionWorker, envelope: Envelope, title: &str) -> Result<Reply> {
    let is_joint = envelope.request.is_joint();
    worker.handle(envelope).inspect_err(|error| {
        if is_joint {
            let _ = std::io::Write::write_all(&mut std::io::stderr(), format!("error: {title}: {error}\n").as_bytes());
            transport::abort();
        }
    })
}

struct RankConnection {
    own: PartitionWorker,
    title: String,
    count: usize,
    stop_signal: StopSignal,
}

impl Connection for RankConnection {
    fn ask(&mut self, envelopes: Vec<(usize, Envelope)>) -> Vec<Result<Reply>> {
        for (rank, Envelope { request, scenario, bytes, .. }) in envelopes.iter().filter(|(rank, _)| *rank != 0) {
            let sent: Sent = Some((request.clone(), scenario.as_ref().map(Scenario::to_toml)));
            transport::send(*rank, &sent, bytes);
        }
        let reply = |(rank, envelope)| {
            if rank == 0 {
                return handle_or_abort(&mut self.own, envelope, &self.title);
            }
            let (report, bytes) = transport::receive::<Report>(rank);
            let Report { outcome, signal } = report?;
            signal.inspect(|signal| self.stop_signal.note(*signal));
            outcome.map(|reply| Reply { bytes, ..reply }).map_err(Failure::into_error)
        };
        envelopes.into_iter().map(reply).collect()
    }
}

impl Drop for RankConnection {
    fn drop(&mut self) {
        // After a panic the others may be anywhere, and the job is about to be aborted.
        if !std::thread::panicking() {
            self.ask((0..self.count).map(|rank| (rank, Request::End.into())).collect());
        }
    }
}
