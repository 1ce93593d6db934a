// Empties a band, and puts every slot on its free list. Writes: sites and the list, each site's entry by the thread
// that has it.

@group(0) @binding(0) var<storage, read_write> free: FreeSlots;
@group(0) @binding(1) var<storage, read_write> sites: array<u32>;

@compute @workgroup_size(THREADS)
fn free_all(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let place = tile_corner(group) + spot_in_tile(thread, n);
        let slot = u32(place.y) * world_width() + u32(place.x);
        if in_band(place) {
            free.slots[slot] = slot;
            sites[stored(place)] &= GROUND_BITS;
        }
        if all(place == vec2i(0)) {
            atomicStore(&free.count, band.rows * world_width());
        }
    }
}
