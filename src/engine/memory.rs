//! Host memory: how much there is, and large blocks of it.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering};

use bytemuck::Pod;

use crate::{Error, Result, text};

/// The bytes that this process can still take, within any limit of its container or cluster job.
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

/// A Mac swaps and never refuses, on its GPU too, and calls other programs' pages available. So worlds get a fixed
/// share, which is about what Metal recommends.
fn left_on_a_mac(installed: u64, claimed: u64) -> u64 {
    (installed / 3 * 2).saturating_sub(claimed)
}

static CLAIMED: AtomicU64 = AtomicU64::new(0);

/// A living world's bytes, which count against the next one's on a Mac.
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

/// A zeroed array straight from the system, on huge pages where it has them. Random access to a large array
/// otherwise spends most of its time on page tables.
pub struct Block<T> {
    map: memmap2::MmapMut,
    items: PhantomData<T>,
}

impl<T: Pod> Block<T> {
    pub fn zeroed(count: usize) -> Result<Self> {
        let bytes = count * size_of::<T>();
        let map = memmap2::MmapMut::map_anon(bytes)
            .map_err(|cause| Error::TooLarge(format!("cannot allocate {}: {cause}", text::bytes(bytes as u64))))?;
        #[cfg(target_os = "linux")]
        let _only_advice = map.advise(memmap2::Advice::HugePage);
        Ok(Self { map, items: PhantomData })
    }
}

impl<T: Pod> std::ops::Deref for Block<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.map)
    }
}

impl<T: Pod> std::ops::DerefMut for Block<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.map)
    }
}

/// Asks for the cache line of `item`, without waiting for it.
#[inline(always)]
pub fn prefetch<T>(item: &T) {
    #[cfg(target_arch = "x86_64")]
    #[expect(unsafe_code, reason = "stable Rust has no safe prefetch")]
    // SAFETY: a prefetch changes nothing that a program can see, and every x86-64 has the instruction.
    unsafe {
        std::arch::x86_64::_mm_prefetch(std::ptr::from_ref(item).cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = item;
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_macs_worlds_together_get_two_thirds_of_its_memory() {
        let left = [0, 10 << 30, 20 << 30].map(|claimed| super::left_on_a_mac(24 << 30, claimed));
        assert_eq!(left, [16 << 30, 6 << 30, 0]);
    }
}
