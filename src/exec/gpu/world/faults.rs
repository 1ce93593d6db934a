//! Reading what `shaders/file/faults.wgsl` has noted.

use super::GpuWorld;
use crate::Result;
use crate::exec::gpu::commands::Purpose;
use crate::exec::gpu::storage::Tallies;
use crate::model::{Fault, FaultCode, Groups, Step};

impl GpuWorld {
    /// Also makes the world ready to run again, from the tick that faulted.
    pub(super) fn first_fault(&mut self) -> Result<Option<Fault>> {
        let (Some(report), last_ticks) = (self.program.report, self.last_ticks.take()) else { return Ok(None) };
        let bands = self.run(&[Step::Pass(report, Groups::Threads(1))], Purpose::Once, &[])?;
        let Some([_, last_begun, ..]) = bands.iter().find(|[has_stopped, ..]| *has_stopped != 0) else {
            return Ok(None);
        };
        if let Some((first, was_flipped)) = last_ticks {
            // The ticks from the fault on wrote nothing, so the buffers have changed places only so many times.
            let completed = (*last_begun as u32).wrapping_sub(first as u32);
            (self.tick, self.is_flipped) = (first + u64::from(completed), was_flipped ^ (completed % 2 == 1));
        }
        self.run(&[Step::Zero("faults"), Step::Zero("stopped")], Purpose::Once, &[])?;
        let fault = |band: &Tallies| {
            let [pass, row, column, code] = [2, 3, 4, 5].map(|at| band[at] as u32);
            (code != 0).then_some(Fault { tick: self.tick, pass, row, column, code: FaultCode(code) })
        };
        Ok(bands.iter().filter_map(fault).min())
    }
}
