//! Messages between ranks. MPI's own waits spin, which would starve ranks that share a core, so these ask and rest.

use std::time::{Duration, Instant};

use mpi::collective::SystemOperation;
use mpi::request::{Request, Scope, scope};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, MatchedReceiveVec, Source};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::model::{HaloMessages, Neighbours, Reduction, Transport};
use crate::{Error, Result};

const NORTHWARDS: i32 = 0;
const SOUTHWARDS: i32 = 1;
/// Requests and replies.
const TALK: i32 = 2;

/// Asks until there is an answer. The rests grow with the wait, and add little to it.
fn patiently<T>(mut ask: impl FnMut() -> Option<T>) -> T {
    const EAGER: Duration = Duration::from_millis(2);
    let started = Instant::now();
    loop {
        match (ask(), started.elapsed()) {
            (Some(answer), _) => return answer,
            (None, waited) if waited < EAGER => std::thread::yield_now(),
            (None, waited) => std::thread::sleep((waited / 32).min(EAGER)),
        }
    }
}

fn complete<'a, Data: ?Sized>(request: Request<'a, Data, impl Scope<'a>>) {
    let mut pending = Some(request);
    patiently(|| pending.take()?.test().map_err(|request| pending = Some(request)).ok());
}

fn receive_bytes(from: usize, tag: i32) -> Vec<u8> {
    let world = SimpleCommunicator::world();
    patiently(|| world.process_at_rank(from as i32).immediate_matched_probe_with_tag(tag)).matched_receive_vec().0
}

/// Sends `head`, and after it `bytes` as they are.
pub fn send(to: usize, head: &impl Serialize, bytes: &[u8]) {
    let (world, head) = (SimpleCommunicator::world(), serde_json::to_vec(head).unwrap_or_default());
    for message in [&head, bytes] {
        scope(|scope| complete(world.process_at_rank(to as i32).immediate_send_with_tag(scope, message, TALK)));
    }
}

pub fn receive<Head: DeserializeOwned>(from: usize) -> (Result<Head>, Vec<u8>) {
    let head = serde_json::from_slice(&receive_bytes(from, TALK));
    (head.map_err(|cause| Error::Device(format!("a message made no sense: {cause}"))), receive_bytes(from, TALK))
}

/// Ends every rank at once.
pub fn abort() -> ! {
    SimpleCommunicator::world().abort(1)
}

/// The seams between ranks. A rank that is lost ends the whole job, so nothing here fails.
pub struct MpiTransport;

impl Transport for MpiTransport {
    fn swap(
        &self,
        neighbours: Neighbours,
        messages: HaloMessages,
        meanwhile: &mut dyn FnMut(),
    ) -> Result<HaloMessages> {
        let world = SimpleCommunicator::world();
        Ok(scope(|scope| {
            let sending = [(0, NORTHWARDS), (1, SOUTHWARDS)].map(|(side, tag)| {
                let to = world.process_at_rank(neighbours[side]? as i32);
                Some(to.immediate_send_with_tag(scope, &messages[side][..], tag))
            });
            meanwhile();
            let received = [(0, SOUTHWARDS), (1, NORTHWARDS)]
                .map(|(side, tag)| neighbours[side].map_or_else(Vec::new, |from| receive_bytes(from, tag)));
            sending.into_iter().flatten().for_each(complete);
            received
        }))
    }

    fn reduce(&self, how: Reduction, values: &mut [u64]) -> Result<()> {
        let operation = if how == Reduction::Sum { SystemOperation::sum() } else { SystemOperation::max() };
        let (world, ours) = (SimpleCommunicator::world(), values.to_vec());
        scope(|scope| complete(world.immediate_all_reduce_into(scope, &ours[..], values, operation)));
        Ok(())
    }
}

/// An [`Error`] on its way to the leader.
#[derive(Serialize, serde::Deserialize)]
pub enum Failure {
    Input(String),
    TooLarge(String),
    Write(String, String),
    Other(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Input(cause) => Self::Input(cause.to_string()),
            Error::TooLarge(cause) => Self::TooLarge(cause.to_string()),
            Error::Write { path, cause } => Self::Write(path.display().to_string(), cause.to_string()),
            other => Self::Other(other.to_string()),
        }
    }
}

impl Failure {
    pub fn into_error(self) -> Error {
        match self {
            Self::Input(cause) => Error::input(cause),
            Self::TooLarge(cause) => Error::too_large(cause),
            Self::Write(path, cause) => Error::Write { path: path.into(), cause: std::io::Error::other(cause) },
            Self::Other(cause) => Error::Device(cause),
        }
    }
}
