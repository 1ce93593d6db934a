// Hashes each record that is not all zeros. Reads: the sites and the pool. Writes: the totals, by atomics.

fn absorb_part(state: vec2u, words: vec4u, counts: vec4<bool>) -> vec2u {
    let one = absorb(state, words.x);
    let two = select(one, absorb(one, words.y), counts.y);
    let three = select(two, absorb(two, words.z), counts.z);
    return select(three, absorb(three, words.w), counts.w);
}

fn digest_site(place: vec2i) {
    var state = vec2u(0u);
    var any_bits = 0u;
    for (var word = 0u; word < CELL_WORDS; word++) {
        state = absorb(state, cell_word_at(place, word));
        any_bits |= cell_word_at(place, word);
    }
    if any_bits == 0u {
        return;
    }
    let own = labels_at(place);
    let first = select(0u, slot_at(place), own.x != 0u) * PARTS;
    state = absorb(absorb(absorb(state, own.x), own.y), own.z);
    for (var part = 0u; part < PARTS; part++) {
        state = absorb_part(state, select(vec4u(0u), genes[first + part], own.x != 0u), are_in_record(part));
    }
    tally_digest(state, site_at(place));
}

@compute @workgroup_size(THREADS)
fn digest(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    open_tally(thread);
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let place = tile_corner(group) + spot_in_tile(thread, n);
        if in_band(place) {
            digest_site(place);
        }
    }
    close_tally(thread);
}
