// Counts the living before a run of ticks, each of which then counts them for the next.
//
// Reads: sites. Writes: this tick's count in `living`, by atomics, once the workgroup has summed among itself.

@group(0) @binding(0) var<storage, read> sites: array<Record>;
@group(0) @binding(1) var<storage, read_write> living: array<atomic<u32>, 4>;

var<workgroup> living_here: atomic<u32>;

@compute @workgroup_size(THREADS)
fn recount(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        atomicStore(&living_here, 0u);
    }
    workgroupBarrier();
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let place = tile_corner(group) + spot_in_tile(thread, n);
        if in_band(place) && unpack(sites[stored(place)]).agent == ALIVE {
            atomicAdd(&living_here, 1u);
        }
    }
    workgroupBarrier();
    if thread == 0u {
        atomicAdd(&living[tick.number % 4u], atomicLoad(&living_here));
    }
}
