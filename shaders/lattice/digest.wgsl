// Hashes each record that is not all zeros. Reads: sites. Writes: the totals, by atomics.

@group(0) @binding(0) var<storage, read> sites: array<u32>;

@compute @workgroup_size(THREADS)
fn digest(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    open_tally(thread);
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let place = tile_corner(group) + spot_in_tile(thread, n);
        var state = vec2u(0u);
        var any_bits = 0u;
        for (var word = 0u; word < RECORD_WORDS && in_band(place); word++) {
            let bits = sites[stored(place) * RECORD_WORDS + word];
            state = absorb(state, bits);
            any_bits |= bits;
        }
        if any_bits != 0u {
            tally_digest(state, site_at(place));
        }
    }
    close_tally(thread);
}
