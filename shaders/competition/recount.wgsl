// Counts the released cells that have lasted through their first tick. Reads: sites, slots, labels. Writes: the totals,
// by atomics.

@group(0) @binding(4) var<storage, read> question: CellEvent;

@compute @workgroup_size(THREADS)
fn recount(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    open_tally(thread);
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let place = tile_corner(group) + spot_in_tile(thread, n);
        if holds_a_cell(place) {
            let cell = labels[slots[stored(place)]];
            let is_new = cell.founder >= question.founders.x && cell.founder <= question.founders.y;
            tally(RELEASED, u32(is_new && cell.generation == 0u));
        }
    }
    close_tally(thread);
}
