//! A fingerprint of a whole world that can be summed in any order.

use super::{Site, Size, threefry};

/// A 64-bit fingerprint of every cell in a world. Prints as 16 hex digits.
///
/// It shows that two runs agree. It is not proof against someone who wants a collision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest(pub(crate) u64);

impl std::fmt::Display for Digest {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// Sites' hashes added lane by lane, so that bands and threads can add theirs in any order.
#[derive(Clone, Copy, Debug, Default)]
pub struct DigestSum(pub [u32; 2]);

impl DigestSum {
    /// Odd, so that each step can be undone and no change to a single word can vanish.
    pub const MULTIPLIERS: [u32; 2] = [0x9E37_79B1, 0x85EB_CA6B];

    /// The share of one site that is not empty.
    pub fn of_site(site: Site, record: &[u32]) -> Self {
        let state = record.iter().fold([0u32; 2], |[a, b], word| {
            let a = (a ^ word).wrapping_mul(Self::MULTIPLIERS[0]).rotate_left(15);
            let b = b.wrapping_add(a).wrapping_mul(Self::MULTIPLIERS[1]).rotate_left(13);
            [b, a]
        });
        Self(threefry(state, [site.x, site.y]))
    }

    pub fn plus(self, other: Self) -> Self {
        Self([self.0[0].wrapping_add(other.0[0]), self.0[1].wrapping_add(other.0[1])])
    }

    pub fn finish(self, size: Size) -> Digest {
        let [high, low] = threefry(self.0, [size.width(), size.height()]);
        Digest(u64::from(high) << 32 | u64::from(low))
    }
}
