// An event's `kill`, in a file with no individuals. Writes: sites, each by the one thread that has it.

@compute @workgroup_size(THREADS)
fn kill(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let place = tile_corner(group) + spot_in_tile(thread, n);
        if in_band(place) {
            alter(place);
        }
    }
}
