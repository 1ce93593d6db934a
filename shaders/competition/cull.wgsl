// Removes cells between ticks. The pass supplies `altered(site, word) -> u32`, which may take a site's energy away.
//
// Reads: slots. Writes: sites, each by the one thread that has it; and the free list, in a range that the workgroup
// reserves. Nothing takes a slot in this pass.

@group(0) @binding(0) var<storage, read_write> sites: array<u32>;
@group(0) @binding(1) var<storage, read> slots: array<u32>;
@group(0) @binding(2) var<storage, read_write> free: FreeSlots;

var<workgroup> freed: array<u32, TILE * TILE>;
var<workgroup> freed_count: atomic<u32>;
var<workgroup> freed_start: u32;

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
        let before = sites[stored(place)];
        let after = altered(site_at(place), before);
        sites[stored(place)] = after;
        if energy_in(before) != energy_in(after) {
            freed[atomicAdd(&freed_count, 1u)] = slots[stored(place)];
            tally(DEATHS, 1u);
        }
    }
    close_tally(thread);

    let count = atomicLoad(&freed_count);
    if thread == 0u {
        freed_start = atomicAdd(&free.count, count);
    }
    let start = workgroupUniformLoad(&freed_start);
    for (var n = thread; n < count; n += THREADS) {
        free.slots[start + n] = freed[n];
    }
}
