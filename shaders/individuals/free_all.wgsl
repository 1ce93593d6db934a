// Empties a band, and puts every slot on its free list. Writes: the sites and the list, each site's entry by the thread
// that has it.

@compute @workgroup_size(THREADS)
fn free_all(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let place = tile_corner(group) + spot_in_tile(thread, n);
        if in_band(place) {
            empty_site(place);
            if HAS_FREE_LIST {
                free.slots[u32(place.y) * world_width() + u32(place.x)] = own_slot(place);
            }
        }
        if all(place == vec2i(0)) {
            atomicStore(&free.count, band.rows * world_width());
        }
    }
}
