//! The ranks as a crew. The leader is also the first of them.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::post::{self, Failure, Post};
use crate::Result;
use crate::exec::Processor;
use crate::exec::gpu::Gpu;
use crate::exec::group::{Crew, Hands, Member};
use crate::exec::requests::{Order, Reply, Task};
use crate::exec::team::Part;
use crate::machine::signals::Heard;
use crate::model::Scenario;

/// An order with its scenario as text. `None` dismisses a rank.
pub type Sent = Option<(Task, Option<String>)>;

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub outcome: Result<Reply, Failure>,
    /// Any that has asked that rank to stop.
    pub signal: Option<i32>,
}

/// They hold one world at a time.
#[derive(Debug)]
pub struct Ranks {
    pub members: Vec<Member>,
    pub processor: AssertUnwindSafe<Processor>,
    /// The leader's own, through which it hears of other ranks' signals too.
    pub heard: Heard,
}

impl Crew for Ranks {
    fn members(&self) -> &[Member] {
        &self.members
    }

    fn are_ranks(&self) -> bool {
        true
    }

    /// Each rank has checked its own.
    fn gpus(&self) -> Vec<Gpu> {
        Vec::new()
    }

    fn engage(&self, count: usize) -> Result<Box<dyn Hands>> {
        let own = Part::new(self.processor.clone(), Arc::new(Post));
        Ok(Box::new(Engaged { own, title: self.members[0].title.clone(), count, heard: self.heard.clone() }))
    }
}

/// A rank that fails in a tick cannot tell the others, who are waiting for its rows, so it ends the job.
pub fn obey_or_abort(part: &mut Part, order: Order, title: &str) -> Result<Reply> {
    let is_joint = order.task.is_joint();
    part.obey(order).inspect_err(|error| {
        if is_joint {
            let _ = std::io::Write::write_all(&mut std::io::stderr(), format!("error: {title}: {error}\n").as_bytes());
            post::abort();
        }
    })
}

struct Engaged {
    own: Part,
    title: String,
    count: usize,
    heard: Heard,
}

impl Hands for Engaged {
    fn ask(&mut self, orders: Vec<(usize, Order)>) -> Vec<Result<Reply>> {
        for (rank, Order { task, scenario, bytes, .. }) in orders.iter().filter(|(rank, _)| *rank != 0) {
            let sent: Sent = Some((task.clone(), scenario.as_ref().map(Scenario::to_toml)));
            post::send(*rank, &sent, bytes);
        }
        let reply = |(rank, order)| {
            if rank == 0 {
                return obey_or_abort(&mut self.own, order, &self.title);
            }
            let (report, bytes) = post::receive::<Report>(rank);
            let Report { outcome, signal } = report?;
            signal.inspect(|signal| self.heard.note(*signal));
            outcome.map(|reply| Reply { bytes, ..reply }).map_err(Failure::into_error)
        };
        orders.into_iter().map(reply).collect()
    }
}

impl Drop for Engaged {
    fn drop(&mut self) {
        // After a panic the others may be anywhere, and the job is about to be aborted.
        if !std::thread::panicking() {
            self.ask((0..self.count).map(|rank| (rank, Task::End.into())).collect());
        }
    }
}
