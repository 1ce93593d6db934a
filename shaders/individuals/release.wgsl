// Puts an event's record on each site that it strikes. It takes over the slot of any individual that was there.
//
// Writes: the sites, each by the one thread that has it; and that site's slot. Nothing frees a slot in this pass.

fn given_word(record: u32, word: u32) -> u32 {
    return question.record[word];
}

fn end_of_share(genome: u32) -> u32 {
    return question.event.mix.ends[genome / 4u][genome % 4u];
}

// For a release that is part of the start.
fn gets_the_genome(place: vec2i) -> bool {
    let count = question.event.mix.count;
    let genome = genome_of(threefry(question.event.key, site_at(place)).y, max(count, 1u), question.event.mix.sharing);
    return (count != 0u) & holds_an_individual(place) & (genome == question.event.position);
}

fn is_struck(place: vec2i) -> bool {
    return strikes(place) & ((question.event.converts == 0u) | holds_an_individual(place));
}

fn labels_for(place: vec2i) -> Labels {
    let is_ranked = question.event.ranks_founders != 0u;
    let within = site_at(place) - transfer.corner;
    // Without ranks there is one entry, of zeros.
    let index = select(0u, within.y * transfer.size.x + within.x, is_ranked);
    let earlier = question.ranks[index / 32u * 2u] & ((1u << (index % 32u)) - 1u);
    let founder = question.record[FIRST_LABEL] + question.ranks[index / 32u * 2u + 1u] + countOneBits(earlier);
    let hue = select(question.record[FIRST_LABEL + 2u], (founder * FOUNDER_SCRAMBLE) >> 16u, is_ranked);
    return Labels(founder, 0u, hue, 0u);
}

fn release_on(place: vec2i) {
    let held_one = holds_an_individual(place);
    var slot = slot_at(place);
    if !held_one {
        slot = take_slot(place);
    }
    for (var word = 0u; word < CELL_WORDS; word++) {
        let is_kept = ((question.event.kept_words[word / 32u] >> (word % 32u)) & 1u) != 0u;
        set_cell_word(place, word, select(question.record[word], cell_word_at(place, word), is_kept));
    }
    set_slot(place, slot);
    labels[slot] = labels_for(place);
    if !held_one | (question.event.keeps_genes == 0u) {
        put_genes(0u, slot);
    }
    tally(DEATHS, u32(held_one));
    tally(RELEASED, 1u);
}

@compute @workgroup_size(THREADS)
fn release(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    open_tally(thread);
    for (var n = 0u; n < SITES_PER_THREAD; n++) {
        let place = tile_corner(group) + spot_in_tile(thread, n);
        if in_band(place) && (is_struck(place) | gets_the_genome(place)) {
            release_on(place);
        }
    }
    close_tally(thread);
}
