//! One member of a device group, carrying out its leader's requests on its own partition.

use std::sync::Arc;

use bytemuck::{cast_slice, pod_collect_to_vec};

use super::seen;
use crate::exec::Processor;
use crate::exec::requests::{Envelope, Reply, Request, SeedAndTick, WorkerStatus};
use crate::machine::memory;
use crate::model::{Call, Executor, Model, Probe, Scenario, Seams, Setup, Transport};
use crate::world::Timings;
use crate::{Error, Result};

pub struct PartitionWorker {
    processor: Processor,
    transport: Arc<dyn Transport>,
    held: Option<HeldPartition>,
}

struct HeldPartition {
    executor: Box<dyn Executor>,
    model: &'static dyn Model,
    probes: Vec<&'static str>,
    /// `None` for the only worker of its world.
    seams: Option<Seams>,
}

fn out_of_sequence() -> Error {
    Error::Device("a request made no sense".to_owned())
}

fn tell(executor: &mut dyn Executor, SeedAndTick { seed, tick }: SeedAndTick) -> &mut dyn Executor {
    executor.set_seed(seed);
    executor.set_tick(tick);
    executor
}

impl PartitionWorker {
    pub fn new(processor: Processor, transport: Arc<dyn Transport>) -> Self {
        Self { processor, transport, held: None }
    }

    pub fn handle(&mut self, envelope: Envelope) -> Result<Reply> {
        match (&envelope.request, &envelope.scenario) {
            (Request::MeasureBandwidth, _) => Ok(Reply::of_figures([self.processor.copy_bandwidth()? as u64])),
            // What the partition needs of the host's memory, and how much there is for all who share that.
            (&Request::MeasureMemory { partition, band_rows }, Some(scenario)) => {
                let needed = self.processor.bytes(scenario, partition, band_rows)?;
                let needed = if self.processor.uses_host_memory() { needed } else { 0 };
                memory::check_room(&format!("its share of {} rows", partition.rows), needed)?;
                Ok(Reply::of_figures([needed, memory::available_to_all()]))
            }
            (&Request::Start { partition, neighbours, band_rows, portable, populate }, Some(scenario)) => {
                let seams = (neighbours != [None; 2]).then(|| Seams::new(Arc::clone(&self.transport), neighbours));
                let (sender, warnings) = std::sync::mpsc::channel();
                let whole = Setup::whole(scenario, scenario.seed.unwrap_or_default(), band_rows);
                let warn = &|warning| drop(sender.send(warning));
                let status = self.start(scenario, Setup { partition, seams, portable, populate, warn, ..whole })?;
                Ok(Reply { status, warnings: warnings.try_iter().collect(), ..Reply::default() })
            }
            (Request::End, _) => {
                self.held = None;
                Ok(Reply::default())
            }
            (request, _) => {
                let held = self.held.as_mut().ok_or_else(out_of_sequence)?;
                match request {
                    Request::Advance { .. } => self.processor.execute_ticks(|| held.carry_out(envelope)),
                    _ => self.processor.execute(|| held.carry_out(envelope)),
                }
            }
        }
    }

    fn start(&mut self, scenario: &Scenario, setup: Setup<'_>) -> Result<WorkerStatus> {
        let (model, program) = (scenario.model, scenario.model.program(scenario.size(), &scenario.parameters)?);
        let executor = crate::exec::start(model, &setup, &self.processor)?;
        let probes = program.probes.iter().map(|(name, _)| *name).collect();
        Ok(self.held.insert(HeldPartition { executor, model, probes, seams: setup.seams }).status())
    }
}

impl HeldPartition {
    fn status(&self) -> WorkerStatus {
        WorkerStatus {
            usage: self.executor.usage(),
            traffic: self.seams.as_ref().map(Seams::traffic).unwrap_or_default(),
            peak_host_bytes: memory::peak(),
        }
    }

    fn carry_out(&mut self, Envelope { request, scenario, job, bytes }: Envelope) -> Result<Reply> {
        let (executor, done) = (&mut *self.executor, |()| Reply::default());
        match request {
            Request::SyncHalos => match &self.seams {
                Some(seams) => executor.sync_halos(seams).map(done),
                None => Ok(Reply::default()),
            },
            Request::Advance { ticks, counting, seed, is_timed } => {
                let mut timings = Timings::default();
                executor.set_seed(seed);
                let figures = executor.advance(ticks, counting, is_timed.then_some(&mut timings))?;
                Ok(Reply { figures, timings, status: self.status(), ..Reply::default() })
            }
            Request::SetParameters => {
                executor.set_parameters(&scenario.ok_or_else(out_of_sequence)?.parameters).map(done)
            }
            Request::TakeFault => Ok(Reply { fault: executor.take_fault()?, ..Reply::default() }),
            Request::Census(at) => {
                let census = tell(executor, at).census()?;
                Ok(Reply { figures: census.totals, ..Reply::of_bytes(seen::pages(&census.seen)) })
            }
            Request::Digest => Ok(Reply::of_figures(executor.digest()?.0.map(u64::from))),
            Request::Read { rect, bytes } => {
                // Engines may take records for words.
                let mut words = vec![0u32; bytes / 4];
                executor.read(rect, bytemuck::cast_slice_mut(&mut words))?;
                Ok(Reply::of_bytes(cast_slice(&words).to_vec()))
            }
            Request::Write(rect) => executor.write(rect, cast_slice(&pod_collect_to_vec::<u8, u32>(&bytes))).map(done),
            Request::Clear => executor.clear().map(done),
            // The texels, and then the unfinished light.
            Request::Paint { view, shading, at } => {
                let painted = tell(executor, at).paint(view, &shading)?;
                Ok(Reply::of_bytes([cast_slice::<_, u8>(&painted.texels), cast_slice(&painted.unfinished)].concat()))
            }
            Request::Probe { name, answer, rect, question_bytes } => {
                let name = *self.probes.iter().find(|known| **known == name).ok_or_else(out_of_sequence)?;
                let (question, record) = bytes.split_at(question_bytes);
                let call = Call { record: record.to_vec(), ..Probe { name, answer }.asking(rect, question) };
                let mut bytes = vec![0; answer.bytes(rect)];
                executor.probe(&call, &mut bytes).map(|()| Reply::of_bytes(bytes))
            }
            Request::Job => job.ok_or_else(out_of_sequence)?(executor, self.model, &bytes).map(Reply::of_bytes),
            Request::MeasureBandwidth | Request::MeasureMemory { .. } | Request::Start { .. } | Request::End => {
                Err(out_of_sequence())
            }
        }
    }
}
