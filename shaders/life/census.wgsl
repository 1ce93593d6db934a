// Counts the living. Reads: cells. Writes: the totals, by atomics.

@group(0) @binding(0) var<storage, read> cells: array<u32>;

@compute @workgroup_size(THREADS)
fn census(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    open_tally(thread);
    var population = 0u;
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let place = tile_corner(group) + spot_in_tile(thread, n);
        if is_word_of_band(place) {
            population += countOneBits(cells[row_start(place.y) + u32(place.x)]);
        }
    }
    tally(0u, population);
    close_tally(thread);
}
