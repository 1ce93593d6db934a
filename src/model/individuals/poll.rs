//! A sample of the cells, with what each is doing. Its cost does not grow with the world.

use crate::model::{Answer, Probe};
use crate::world::{Site, Size, threefry};

/// A whole number of workgroups.
pub const SITES: u32 = 1 << 14;
/// Asked with that many sites, of which any outside the world are passed over.
pub const PROBE: Probe = Probe { name: "poll", answer: Answer::Sums(SITES as usize) };

/// All zeros for an empty site.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Polled {
    pub founder: u32,
    /// Whatever the model tells of its behaviour, lowest byte first.
    pub habit: [u8; 3],
    /// 256 to a turn.
    pub hue: u8,
}

/// One site from each equal stretch of the world, in row order. They are always the same, so that shares do not jitter.
pub fn sites(size: Size) -> Vec<[u32; 2]> {
    let (area, width) = (size.area().max(SITES.into()), u64::from(size.width()));
    let site = |stretch: u32| {
        let [start, end] = [stretch, stretch + 1].map(|border| area * u64::from(border) / u64::from(SITES));
        let index = start + u64::from(threefry([stretch, 0], [0; 2])[0]) % (end - start);
        [index % width, index / width].map(|coordinate| coordinate as u32)
    };
    (0..SITES).map(site).collect()
}

pub fn asked(question: &[u8]) -> impl Iterator<Item = Site> {
    question.chunks_exact(8).map(bytemuck::pod_read_unaligned).map(|[x, y]: [u32; 2]| Site::new(x, y))
}
