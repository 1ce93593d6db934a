//! Knowing a thing by its content.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The first 64 bits of a SHA-256. Prints, and is stored, as 16 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Fingerprint(u64);

impl Fingerprint {
    /// Each part goes in after its length, so that it matters where one ends.
    pub fn of(parts: &[&[u8]]) -> Self {
        let add =
            |hasher: Sha256, part: &&[u8]| hasher.chain_update((part.len() as u64).to_le_bytes()).chain_update(part);
        Self(u64::from_be_bytes(bytemuck::pod_read_unaligned(&parts.iter().fold(Sha256::new(), add).finalize()[..8])))
    }

    pub fn bytes(self) -> [u8; 8] {
        self.0.to_be_bytes()
    }
}

impl std::fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl From<Fingerprint> for String {
    fn from(fingerprint: Fingerprint) -> Self {
        fingerprint.to_string()
    }
}

impl TryFrom<String> for Fingerprint {
    type Error = std::num::ParseIntError;

    fn try_from(digits: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&digits, 16).map(Self)
    }
}
