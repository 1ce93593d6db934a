//! A lattice on a GPU. A tick reads one buffer and writes the other.

use super::{Lattice, REACH, Wgsl, after_clear, records};
use crate::model::shader::{Declarations, wgsl};
use crate::model::{BandBuffer, Clearing, Groups, Layout, Program, Shader, Step};
use crate::world::Size;

fn declarations<M: Lattice>() -> Declarations {
    let mut all = (M::WGSL.declarations)().of_model(M::ABOUT.streams, REACH);
    all.constants.push(("RECORD_WORDS", size_of::<M::Record>() as u32 / 4));
    all
}

/// A shader with the model's declarations.
pub fn shader<M: Lattice>(name: &'static str, files: &'static [&'static str]) -> Shader {
    Shader::new(name, declarations::<M>, files)
}

/// One step of a lattice's tick on a GPU. It runs in all bands before the next begins.
///
/// A shader is `files` joined end to end, with the entry point `name`. It binds `rules`, `sites`, `next` and any of
/// the model's [buffers](Lattice::buffers) by those names.
#[derive(Clone, Copy)]
pub struct Pass(Step);

impl Pass {
    /// Calls the model's `next_record` for each site.
    pub fn site_by_site<M: Lattice>() -> Self {
        Self::on_tiles::<M>(
            "tick_sites",
            const { &[Wgsl::TALLY, M::WGSL.types, M::WGSL.tick, wgsl!("lattice/site_by_site")] },
        )
    }

    /// A workgroup for each tile of 32×32 sites.
    pub fn on_tiles<M: Lattice>(name: &'static str, files: &'static [&'static str]) -> Self {
        Self(Step::Pass(shader::<M>(name, files), Groups::Tiles))
    }

    /// This many threads for each band.
    pub fn on_threads<M: Lattice>(name: &'static str, files: &'static [&'static str], threads: u32) -> Self {
        Self(Step::Pass(shader::<M>(name, files), Groups::Threads(threads)))
    }

    /// A thread for each strip of a band, where strips lie so many `across` and are so many `rows` tall.
    pub fn on_strips<M: Lattice>(name: &'static str, files: &'static [&'static str], across: u32, rows: u32) -> Self {
        Self(Step::Pass(shader::<M>(name, files), Groups::Strips { across, rows }))
    }

    /// Replaces each word of a [small](BandBuffer::small) buffer by its sum over the whole world.
    pub fn sum(buffer: &'static str) -> Self {
        Self(Step::Sum(buffer))
    }
}

fn clear<M: Lattice>(records: &mut [u8]) {
    for record in records.chunks_exact_mut(size_of::<M::Record>()) {
        record.copy_from_slice(bytemuck::bytes_of(&after_clear::<M>(bytemuck::pod_read_unaligned(record))));
    }
}

pub fn of<M: Lattice>(size: Size, rules: &M::Rules) -> Program {
    let row_bytes = u64::from(size.width()) * size_of::<M::Record>() as u64;
    let mut buffers = vec![BandBuffer::with_halo("sites", row_bytes), BandBuffer::with_halo("next", row_bytes)];
    buffers.extend(M::buffers(size));
    let mut tick = Vec::from_iter(M::passes(size, rules).into_iter().map(|Pass(step)| step));
    tick.push(Step::Exchange("next"));
    let census = const { &[wgsl!("common/tally"), M::WGSL.types, M::WGSL.count, wgsl!("lattice/census")] };
    let paint =
        const { &[wgsl!("common/paint"), M::WGSL.types, M::WGSL.shade, M::WGSL.arrows, wgsl!("lattice/shade")] };
    Program {
        layout: Layout { halo: REACH, columns: size.width(), buffers },
        constants: vec![("rules", bytemuck::bytes_of(rules).to_vec())],
        start: Vec::new(),
        clearing: Clearing::EachRecord(clear::<M>),
        strides: vec![tick],
        alternating: Some(["sites", "next"]),
        census: vec![Step::Pass(shader::<M>("census", census), Groups::Tiles)],
        digest: shader::<M>("digest", records::DIGEST),
        paint: vec![shader::<M>("paint", paint)],
        read: shader::<M>("gather", records::GATHER),
        write: records::writing(shader::<M>("scatter", records::SCATTER)),
        probes: Vec::new(),
        report: None,
        cost: 0,
    }
}
