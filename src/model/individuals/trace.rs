//! The probe by which a family tree follows cells from one record to the next.

use crate::model::{Answer, Probe};

/// Hands over a [`Traced`] for each site of a rectangle, and marks each cell with its own site.
pub const TRACE: Probe = Probe { name: "trace", answer: Answer::Words(size_of::<Traced>() / 4) };

/// All zeros for a site with no cell.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Traced {
    /// 1 + the position in row order of its ancestor when last traced, or 0 if it never was.
    pub mark: u32,
    pub founder: u32,
    pub generation: u32,
}
