// Removes cells between ticks. The pass supplies `alter(place)`, which may empty a site.
//
// Writes: the sites, each by the one thread that has it; and the free list, in a range that the workgroup reserves.
// Nothing takes a slot in this pass.

var<workgroup> freed: array<u32, TILE * TILE>;
var<workgroup> freed_count: atomic<u32>;

@compute @workgroup_size(THREADS)
fn cull(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        atomicStore(&freed_count, 0u);
    }
    open_tally(thread);
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let place = tile_corner(group) + spot_in_tile(thread, n);
        if !in_band(place) {
            continue;
        }
        let held_one = holds_an_individual(place);
        let slot = slot_at(place);
        alter(place);
        if held_one && !holds_an_individual(place) {
            freed[atomicAdd(&freed_count, 1u)] = slot;
            tally(DEATHS, 1u);
        }
    }
    close_tally(thread);

    let count = select(0u, atomicLoad(&freed_count), HAS_FREE_LIST);
    let start = make_room_to_free(thread, count);
    for (var n = thread; n < count; n += THREADS) {
        free.slots[start + n] = freed[n];
    }
}
