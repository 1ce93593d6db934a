// Adds up the sites with the model's `count`. Reads: sites. Writes: the totals, by atomics.

@group(0) @binding(0) var<storage, read> sites: array<Record>;

@compute @workgroup_size(THREADS)
fn census(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    open_tally(thread);
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let place = tile_corner(group) + spot_in_tile(thread, n);
        if in_band(place) {
            count(sites[stored(place)]);
        }
    }
    close_tally(thread);
}
