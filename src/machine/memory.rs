//! Host memory: how much there is, and how much has been used.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::{Error, Result, text};

/// The bytes that this process can still take, within any limit of its shell, its container or its cluster job.
#[cfg(native)]
pub fn available() -> u64 {
    let under_ulimit = left_under_ulimit();
    available_to_all().min(under_ulimit.unwrap_or(u64::MAX))
}

/// What it shares with the other processes of its job on this host.
#[cfg(native)]
pub fn available_to_all() -> u64 {
    let Ok(mut system) = sysinfo::System::new() else { return u64::MAX };
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    if cfg!(target_os = "macos") {
        return left_on_a_mac(system.total_memory(), CLAIMED.load(Ordering::Relaxed));
    }
    let own_group = sysinfo::get_current_pid().ok().and_then(|us| {
        let only_us = sysinfo::ProcessesToUpdate::Some(&[us]);
        system.refresh_processes_specifics(only_us, false, sysinfo::ProcessRefreshKind::nothing().without_tasks());
        system.process(us)?.cgroup_limits()
    });
    // A group's use includes the file cache, which gives way, so only what is resident counts against its limit.
    let groups = own_group.into_iter().chain(system.cgroup_limits());
    let in_groups = groups.map(|limits| limits.total_memory.saturating_sub(limits.rss));
    // Zero means that the system would not say.
    let free = Some(system.available_memory()).filter(|bytes| *bytes > 0);
    in_groups.chain(free).min().unwrap_or(u64::MAX)
}

/// Under `ulimit -v` or `-d`, where an allocation that fails ends the process.
#[cfg(target_os = "linux")]
fn left_under_ulimit() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    /// Memory that is left for buffers, tables and the like.
    const SPARE: u64 = 48 << 20;
    let left = |(resource, used): (Resource, &str)| {
        let limit = getrlimit(resource).current?;
        // Each thread takes addresses for a stack and a heap, so they must have done that before we count.
        rayon::broadcast(|_| drop(std::hint::black_box(Box::new(0u8))));
        Some(limit.saturating_sub(status_bytes(used)? + SPARE))
    };
    [(Resource::As, "VmSize:"), (Resource::Data, "VmData:")].into_iter().filter_map(left).min()
}

#[cfg(all(native, not(target_os = "linux")))]
fn left_under_ulimit() -> Option<u64> {
    None
}

/// glibc sets 64 MiB of addresses aside for each thread's heap, and under `ulimit -v` those count as if they were
/// memory. This has all threads share one heap there. It must come before any is started.
pub fn spare_addresses() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "the allocator's settings have no safe interface")]
    if rustix::process::getrlimit(rustix::process::Resource::As).current.is_some() {
        // SAFETY: it only sets a number in the allocator, under the allocator's own lock.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }
}

/// What is available, if that is less than `needed`.
pub fn short_of(needed: u64) -> Option<u64> {
    // Asking the system takes longer than running a tiny world.
    (needed > 16 << 20).then(available).filter(|available| *available < needed)
}

/// Refuses something large before it is allocated. `what` is the subject of the message.
pub fn check_room(what: &str, needed: u64) -> Result<()> {
    short_of(needed).map_or(Ok(()), |available| {
        let [needed, available] = [needed, available].map(text::bytes);
        Err(Error::too_large(format!("{what} needs {needed} of memory, and only {available} is available")))
    })
}

/// `vec![0; count]` that is an error, and not the end of the process, when there is no room.
pub fn zeroed<T: bytemuck::Zeroable>(count: usize) -> Result<Vec<T>> {
    let bytes = || text::bytes(count as u64 * size_of::<T>() as u64);
    bytemuck::try_zeroed_vec(count).map_err(|()| Error::too_large(format!("cannot allocate {} of memory", bytes())))
}

/// What a page can count on. A browser ends one that takes too much, with no warning.
#[cfg(not(native))]
pub fn available() -> u64 {
    (2u64 << 30).saturating_sub(CLAIMED.load(Ordering::Relaxed))
}

#[cfg(not(native))]
pub use available as available_to_all;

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
    status_bytes("VmHWM:")
}

fn status_bytes(label: &str) -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?;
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
