//! One member of a crew, carrying out its leader's orders on its own slab.

use std::sync::Arc;

use bytemuck::{cast_slice, pod_collect_to_vec};

use super::seen;
use crate::exec::Processor;
use crate::exec::requests::{Order, Reply, Standing, Task};
use crate::machine::memory;
use crate::model::{Call, Executor, Link, Model, Probe, Scenario, Seams, Setup};
use crate::world::Timings;
use crate::{Error, Result};

pub struct Part {
    processor: Processor,
    link: Arc<dyn Link>,
    holding: Option<Holding>,
}

struct Holding {
    executor: Box<dyn Executor>,
    model: &'static dyn Model,
    probes: Vec<&'static str>,
    /// `None` for the only part of its world.
    seams: Option<Seams>,
}

fn garbled() -> Error {
    Error::Device("an order made no sense".to_owned())
}

impl Part {
    pub fn new(processor: Processor, link: Arc<dyn Link>) -> Self {
        Self { processor, link, holding: None }
    }

    pub fn obey(&mut self, order: Order) -> Result<Reply> {
        match (&order.task, &order.scenario) {
            (Task::Gauge, _) => Ok(Reply::of_figures([self.processor.copy_bandwidth()? as u64])),
            // What the slab needs of the host's memory, and how much there is for all who share that.
            (&Task::Weigh { slab, band_rows }, Some(scenario)) => {
                let needed = self.processor.bytes(scenario, slab, band_rows)?;
                let needed = if self.processor.uses_host_memory() { needed } else { 0 };
                memory::check_room(&format!("its share of {} rows", slab.rows), needed)?;
                Ok(Reply::of_figures([needed, memory::available_to_all()]))
            }
            (&Task::Start { slab, neighbours, band_rows, portable, populate }, Some(scenario)) => {
                let seams = (neighbours != [None; 2]).then(|| Seams::new(Arc::clone(&self.link), neighbours));
                let (sender, warnings) = std::sync::mpsc::channel();
                let whole = Setup::whole(scenario, scenario.seed.unwrap_or_default(), band_rows);
                let warn = &|warning| drop(sender.send(warning));
                let standing = self.start(scenario, Setup { slab, seams, portable, populate, warn, ..whole })?;
                Ok(Reply { standing, warnings: warnings.try_iter().collect(), ..Reply::default() })
            }
            (Task::End, _) => {
                self.holding = None;
                Ok(Reply::default())
            }
            (task, _) => {
                let holding = self.holding.as_mut().ok_or_else(garbled)?;
                match task {
                    Task::Advance { .. } => self.processor.execute_ticks(|| holding.carry_out(order)),
                    _ => self.processor.execute(|| holding.carry_out(order)),
                }
            }
        }
    }

    fn start(&mut self, scenario: &Scenario, setup: Setup<'_>) -> Result<Standing> {
        let (model, program) = (scenario.model, scenario.model.program(scenario.size(), &scenario.parameters)?);
        let executor = crate::exec::start(model, &setup, &self.processor)?;
        let probes = program.probes.iter().map(|(name, _)| *name).collect();
        Ok(self.holding.insert(Holding { executor, model, probes, seams: setup.seams }).standing())
    }
}

impl Holding {
    fn standing(&self) -> Standing {
        Standing {
            usage: self.executor.usage(),
            toll: self.seams.as_ref().map(Seams::toll).unwrap_or_default(),
            peak_host_bytes: memory::peak(),
        }
    }

    fn carry_out(&mut self, Order { task, scenario, errand, bytes }: Order) -> Result<Reply> {
        let (executor, done) = (&mut *self.executor, |()| Reply::default());
        match task {
            Task::Mend => match &self.seams {
                Some(seams) => executor.mend(seams).map(done),
                None => Ok(Reply::default()),
            },
            Task::Advance { ticks, counting, seed, is_timed } => {
                let mut timings = Timings::default();
                executor.set_seed(seed);
                let figures = executor.advance(ticks, counting, is_timed.then_some(&mut timings))?;
                Ok(Reply { figures, timings, standing: self.standing(), ..Reply::default() })
            }
            Task::SetParameters => executor.set_parameters(&scenario.ok_or_else(garbled)?.parameters).map(done),
            Task::Census => {
                let census = executor.census()?;
                Ok(Reply { figures: census.totals, ..Reply::of_bytes(seen::pages(&census.seen)) })
            }
            Task::Digest => Ok(Reply::of_figures(executor.digest()?.0.map(u64::from))),
            Task::Read { rect, bytes } => {
                // Engines may take records for words.
                let mut words = vec![0u32; bytes / 4];
                executor.read(rect, bytemuck::cast_slice_mut(&mut words))?;
                Ok(Reply::of_bytes(cast_slice(&words).to_vec()))
            }
            Task::Write(rect) => executor.write(rect, cast_slice(&pod_collect_to_vec::<u8, u32>(&bytes))).map(done),
            Task::Clear => executor.clear().map(done),
            // The texels, and then the unfinished light.
            Task::Paint { view, shading } => {
                let painted = executor.paint(view, &shading)?;
                Ok(Reply::of_bytes([cast_slice::<_, u8>(&painted.texels), cast_slice(&painted.unfinished)].concat()))
            }
            Task::Probe { name, answer, rect, question_bytes } => {
                let name = *self.probes.iter().find(|known| **known == name).ok_or_else(garbled)?;
                let (question, record) = bytes.split_at(question_bytes);
                let call = Call { record: record.to_vec(), ..Probe { name, answer }.asking(rect, question) };
                let mut bytes = vec![0; answer.bytes(rect)];
                executor.probe(&call, &mut bytes).map(|()| Reply::of_bytes(bytes))
            }
            Task::Errand => errand.ok_or_else(garbled)?(executor, self.model, &bytes).map(Reply::of_bytes),
            Task::Gauge | Task::Weigh { .. } | Task::Start { .. } | Task::End => Err(garbled()),
        }
    }
}
