//! How many files may be open at once.

/// Enough for the largest batch.
const WANTED: u64 = 1 << 15;

/// How many a job may open, after raising the process's own limit as far as is useful and allowed.
#[cfg(unix)]
pub fn room() -> u64 {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    /// Files that are left for drivers, inputs and the like.
    const SPARE: u64 = 128;
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let (current, allowed) = (current.unwrap_or(WANTED), maximum.unwrap_or(WANTED).min(WANTED));
    let is_raised =
        current < allowed && setrlimit(Resource::Nofile, Rlimit { current: Some(allowed), maximum }).is_ok();
    if is_raised { allowed } else { current }.saturating_sub(SPARE)
}

#[cfg(not(unix))]
pub fn room() -> u64 {
    WANTED
}
