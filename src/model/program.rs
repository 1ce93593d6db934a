//! A model as a GPU runs it: buffers and steps, as plain data.

use super::{Layout, Shader};

/// Which workgroups a pass has in each band.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Groups {
    /// One for each tile.
    Tiles,
    /// A row of tiles for the northern seam, and one for the southern. A whole world in one band has none.
    Seams,
    /// This many threads in a row.
    Threads(u32),
    /// A thread for each strip, where strips lie this many across and are this many rows tall.
    Strips { across: u32, rows: u32 },
    /// A thread for each record that is being read or written.
    Records,
    /// A thread for each texel that is being painted.
    Texels,
}

/// Each step is done in all bands before the next begins. Buffers go by their names in the [`Layout`].
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Pass(Shader, Groups),
    /// Fills a buffer's halos from the bands that own those rows.
    Exchange(&'static str),
    /// Hands each outbox to the band that it is for.
    Deliver,
    /// Replaces each word of a small buffer, in every band, by its sum over all bands.
    Sum(&'static str),
    Zero(&'static str),
}

/// How every cell is removed.
pub enum Clearing {
    /// The steps also prepare a world of zeroed buffers to be written to.
    Steps(Vec<Step>),
    /// On the host, for a run of whole records.
    EachRecord(fn(&mut [u8])),
}

pub struct Program {
    /// The layout does not depend on the parameters.
    pub layout: Layout,
    /// Buffers that all bands read, by name. Their sizes stay the same as live parameters change.
    pub constants: Vec<(&'static str, Vec<u8>)>,
    /// Populates a world of zeroed buffers, with the keys of tick 0.
    pub start: Vec<Step>,
    pub clearing: Clearing,
    /// The steps that advance one tick, and perhaps those that advance two at once, and so on.
    pub strides: Vec<Vec<Step>>,
    /// Two buffers that change names after each stride, which reads one and writes the other.
    pub alternating: Option<[&'static str; 2]>,
    /// Passes that tally in the order of [`About::census`](super::About), each as many totals as it has room for.
    pub census: Vec<Step>,
    /// Runs on every tile, and is built on `common/digest`.
    pub digest: Shader,
    /// Built on `common/paint`. There is one for each colour mode, or one for all.
    pub paint: Vec<Shader>,
    /// Gathers a rectangle into `records`, which start as zeros.
    pub read: Shader,
    /// Put `records` in place, and refresh the halos.
    pub write: Vec<Step>,
    /// By name.
    pub probes: Vec<(&'static str, Vec<Step>)>,
    /// For a model that can fault, `file/report`. It then has the buffers `faults` and `stopped`.
    pub report: Option<Shader>,
    /// The most instructions that a pass may take for a site, where that can be far more than is usual. Otherwise 0.
    pub cost: u64,
}

fn shaders_in<'a>(steps: impl Iterator<Item = &'a Step>) -> impl Iterator<Item = Shader> {
    steps.filter_map(|step| if let Step::Pass(shader, _) = step { Some(*shader) } else { None })
}

impl Program {
    /// The shaders of the ticks, which may depend on the parameters.
    pub fn shaders_of_ticks(&self) -> Vec<Shader> {
        shaders_in(self.strides.iter().flatten()).collect()
    }

    pub fn shaders(&self) -> Vec<Shader> {
        let clearing = if let Clearing::Steps(steps) = &self.clearing { &steps[..] } else { &[] };
        let probes = self.probes.iter().flat_map(|(_, steps)| steps);
        let others = shaders_in(self.start.iter().chain(clearing).chain(&self.write).chain(probes));
        let others =
            others.chain(shaders_in(self.census.iter())).chain([self.digest]).chain(self.paint.iter().copied());
        self.shaders_of_ticks().into_iter().chain(others).chain([self.read]).chain(self.report).collect()
    }
}
