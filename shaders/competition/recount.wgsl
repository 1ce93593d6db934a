// Counts the released cells that have lasted through their first tick. Reads: sites, slots, labels. Writes: the totals,
// by atomics.

// The first and the last of their founders.
@group(0) @binding(4) var<storage, read> question: vec2u;

@compute @workgroup_size(THREADS)
fn recount(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    open_tally(thread);
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let place = tile_corner(group) + spot_in_tile(thread, n);
        if in_band(place) && holds_an_individual(place) {
            let cell = labels[slot_at(place)];
            let is_new = cell.founder >= question.x && cell.founder <= question.y;
            tally(RELEASED, u32(is_new && cell.generation == 0u));
        }
    }
    close_tally(thread);
}
