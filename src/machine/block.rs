//! Large arrays, and fetching from them ahead of need.

use std::marker::PhantomData;

use bytemuck::Pod;

use crate::{Error, Result, text};

#[cfg(native)]
type Pages = memmap2::MmapMut;

#[cfg(native)]
fn pages(bytes: usize) -> std::io::Result<Pages> {
    let map = memmap2::MmapMut::map_anon(bytes)?;
    #[cfg(target_os = "linux")]
    let _only_advice = map.advise(memmap2::Advice::HugePage);
    Ok(map)
}

/// The items are as wide as the widest that a block holds, so that they are aligned for all.
#[cfg(not(native))]
type Pages = Vec<u64>;

#[cfg(not(native))]
fn pages(bytes: usize) -> std::io::Result<Pages> {
    bytemuck::try_zeroed_vec(bytes.div_ceil(8)).map_err(|()| std::io::ErrorKind::OutOfMemory.into())
}

/// A zeroed array straight from the system, on huge pages where it has them. Random access to a large array
/// otherwise spends most of its time on page tables.
pub struct Block<T> {
    map: Pages,
    items: PhantomData<T>,
}

impl<T: Pod> Block<T> {
    pub fn zeroed(count: usize) -> Result<Self> {
        let bytes = count * size_of::<T>();
        let map = pages(bytes)
            .map_err(|cause| Error::too_large(format!("cannot allocate {}: {cause}", text::bytes(bytes as u64))))?;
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

/// Asks for the cache line of `items[at]`, without waiting for it. `at` may be out of range.
#[inline(always)]
pub fn prefetch<T>(items: &[T], at: usize) {
    let _address = items.as_ptr().wrapping_add(at);
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    #[expect(unsafe_code, reason = "stable Rust has no safe prefetch")]
    // SAFETY: a prefetch of any address changes nothing that a program can see, and all these CPUs have one.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::x86_64::_mm_prefetch(_address.cast(), std::arch::x86_64::_MM_HINT_T0);
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) _address, options(nostack, readonly, preserves_flags));
    }
}
