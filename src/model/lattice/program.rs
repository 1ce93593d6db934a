//! A lattice on a GPU. A tick reads one plane and writes the other.

use super::{Lattice, REACH};
use crate::model::shader::{Declarations, wgsl};
use crate::model::{Clearing, Groups, Layout, Plane, Program, Shader, Step};
use crate::world::Size;

fn declarations<M: Lattice>() -> Declarations {
    let mut all = (M::INNARDS.declarations)().of_model(&M::ABOUT, REACH);
    all.constants.push(("RECORD_WORDS", size_of::<M::Record>() as u32 / 4));
    all
}

/// A shader with the model's declarations.
pub fn shader<M: Lattice>(name: &'static str, files: &'static [&'static str]) -> Shader {
    Shader { name, declarations: declarations::<M>, files }
}

pub fn site_by_site<M: Lattice>() -> Step {
    let files = const { &[wgsl!("common/tally"), M::WGSL.types, M::WGSL.tick, wgsl!("lattice/site_by_site")] };
    Step::Pass(shader::<M>("tick_sites", files), Groups::Tiles)
}

fn clear<M: Lattice>(records: &mut [u8]) {
    for record in records.chunks_exact_mut(size_of::<M::Record>()) {
        record.copy_from_slice(bytemuck::bytes_of(&M::cleared(bytemuck::pod_read_unaligned(record))));
    }
}

pub fn of<M: Lattice>(size: Size, rules: &M::Rules) -> Program {
    let row_bytes = u64::from(size.width()) * size_of::<M::Record>() as u64;
    let mut planes = vec![Plane::with_halo("sites", row_bytes), Plane::with_halo("next", row_bytes)];
    planes.extend((M::INNARDS.planes)(size));
    let mut tick = (M::INNARDS.passes)(size, rules);
    tick.push(Step::Exchange("next"));
    let scatter = shader::<M>("scatter", &[wgsl!("common/transfer"), wgsl!("lattice/scatter")]);
    Program {
        layout: Layout { halo: REACH, columns: size.width(), planes },
        constants: vec![("rules", bytemuck::bytes_of(rules).to_vec())],
        start: Vec::new(),
        clearing: Clearing::EachRecord(clear::<M>),
        strides: vec![tick],
        alternating: Some(["sites", "next"]),
        census: shader::<M>(
            "census",
            const { &[wgsl!("common/tally"), M::WGSL.types, M::WGSL.count, wgsl!("lattice/census")] },
        ),
        digest: shader::<M>("digest", &[wgsl!("common/tally"), wgsl!("common/digest"), wgsl!("lattice/digest")]),
        paint: shader::<M>(
            "paint",
            const { &[wgsl!("common/paint"), M::WGSL.types, M::WGSL.shade, M::INNARDS.arrows_wgsl, wgsl!("lattice/shade")] },
        ),
        read: shader::<M>("gather", &[wgsl!("common/transfer"), wgsl!("lattice/gather")]),
        write: vec![Step::Pass(scatter, Groups::Records), Step::Exchange("sites")],
        probes: Vec::new(),
    }
}
