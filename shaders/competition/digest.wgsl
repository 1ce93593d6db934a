// Hashes each cell's record. Reads: sites, slots, rules, labels. Writes: the totals, by atomics.

@compute @workgroup_size(THREADS)
fn digest(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    open_tally(thread);
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let place = tile_corner(group) + spot_in_tile(thread, n);
        if !holds_a_cell(place) {
            continue;
        }
        let slot = slots[stored(place)];
        let cell = labels[slot];
        var state = absorb_four(vec2u(0u), vec4u(energy_in(sites[stored(place)]), cell.founder, cell.generation, cell.hue));
        for (var part = 0u; part < PARTS; part++) {
            state = absorb_four(state, rules[slot * PARTS + part]);
        }
        tally_digest(state, site_at(place));
    }
    close_tally(thread);
}
