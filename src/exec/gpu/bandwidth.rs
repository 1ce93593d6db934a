//! How fast a device moves memory, which is what limits every model.

use web_time::Instant;

use super::Gpu;
use super::kernel::Dispatch;
use crate::Result;
use crate::model::Shader;
use crate::model::shader::{THREADS, Tick, wgsl};

pub const COPY: Shader = Shader::of_no_model("copy", &[wgsl!("common/copy")]);

impl Gpu {
    /// Bytes read and written in a second by a plain copy shader, at its best.
    pub fn copy_bandwidth(&self) -> Result<f64> {
        // Far beyond any cache, yet a software adapter is done in a second.
        let (bytes, copies) = if self.shares_host_memory() { (64 << 20, 1) } else { (256 << 20, 8) };
        let bytes = self.binding_limit().min(bytes);
        let (source, destination) = (self.storage("source", bytes)?, self.storage("destination", bytes)?);
        let unused = self.uniform("unused", &[0u8; size_of::<Tick>()])?;
        let kernel = self.kernel(COPY.name, COPY.source(None))?;
        let buffers = kernel.bind(self, |name| match name {
            "source" => Some(&source),
            "destination" => Some(&destination),
            _ => Some(&unused),
        })?;
        let groups = [THREADS, (bytes / 16 / u64::from(THREADS * THREADS)) as u32];
        let dispatch = Dispatch { kernel, buffers, groups };

        let mut fastest = f64::INFINITY;
        for _ in 0..4 {
            let mut encoder = self.encoder();
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
            (0..copies).for_each(|_| dispatch.encode(&mut pass));
            drop(pass);
            let started = Instant::now();
            self.finish(encoder)?;
            fastest = fastest.min(started.elapsed().as_secs_f64());
        }
        Ok((2 * bytes * copies) as f64 / fastest)
    }
}
