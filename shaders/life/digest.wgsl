// Hashes each word that has a living cell. Reads: cells. Writes: the totals, by atomics.

@group(0) @binding(0) var<storage, read> cells: array<u32>;

@compute @workgroup_size(THREADS)
fn digest(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    open_tally(thread);
    var hashes = vec2u(0u);
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let place = tile_corner(group) + spot_in_tile(thread, n);
        if !is_word_of_band(place) {
            continue;
        }
        let word = cells[row_start(place.y) + u32(place.x)];
        if word != 0u {
            hashes += threefry(absorb(vec2u(0u), word), vec2u(place) + vec2u(0u, band.first_row));
        }
    }
    tally(0u, hashes.x);
    tally(1u, hashes.y);
    close_tally(thread);
}
