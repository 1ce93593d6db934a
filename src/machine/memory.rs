//! Host memory: how much there is, and how much has been used.

use std::sync::atomic::{AtomicU64, Ordering};

/// The bytes that this process can still take, within any limit of its container or cluster job.
#[cfg(native)]
pub fn available() -> u64 {
    let Ok(mut system) = sysinfo::System::new() else { return u64::MAX };
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    if cfg!(target_os = "macos") {
        return left_on_a_mac(system.total_memory(), CLAIMED.load(Ordering::Relaxed));
    }
    // A group's use includes the file cache, which gives way, so only its limit is telling.
    let group_limit = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    // Zero means that the system would not say.
    Some(system.available_memory()).filter(|bytes| *bytes > 0).unwrap_or(u64::MAX).min(group_limit)
}

/// A page's whole address space, less some for all else.
#[cfg(not(native))]
pub fn available() -> u64 {
    (3u64 << 30).saturating_sub(CLAIMED.load(Ordering::Relaxed))
}

/// A Mac swaps and never refuses, on its GPU too, and calls other programs' pages available. So worlds get a fixed
/// share, which is about what Metal recommends.
#[cfg(native)]
fn left_on_a_mac(installed: u64, claimed: u64) -> u64 {
    (installed / 3 * 2).saturating_sub(claimed)
}

static CLAIMED: AtomicU64 = AtomicU64::new(0);

/// A living world's bytes, which count against the next one's where the system cannot say what is free.
pub struct Claim(u64);

impl Claim {
    pub fn new(bytes: u64) -> Self {
        CLAIMED.fetch_add(bytes, Ordering::Relaxed);
        Self(bytes)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        CLAIMED.fetch_sub(self.0, Ordering::Relaxed);
    }
}

/// Starts [`peak`] afresh, and says whether the system allowed that.
pub fn forget_peak() -> bool {
    cfg!(target_os = "linux") && std::fs::write("/proc/self/clear_refs", "5").is_ok()
}

/// The most host memory that this process has held at once, where the system says.
pub fn peak() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kibibytes.parse::<u64>().ok()? << 10)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_macs_worlds_together_get_two_thirds_of_its_memory() {
        let left = [0, 10 << 30, 20 << 30].map(|claimed| super::left_on_a_mac(24 << 30, claimed));
        assert_eq!(left, [16 << 30, 6 << 30, 0]);
    }
}
