// A model file's sites, as individuals/contents asks for them.

@group(0) @binding(0) var<storage, read_write> sites: array<u32>;

fn cell_word_at(place: vec2i, word: u32) -> u32 {
    return sites[cell_index(within(place), SITE_WORDS) + word];
}

fn set_cell_word(place: vec2i, word: u32, value: u32) {
    sites[cell_index(within(place), SITE_WORDS) + word] = value;
}

fn slot_at(place: vec2i) -> u32 {
    return sites[slot_index(within(place), SITE_WORDS)];
}

fn set_slot(place: vec2i, slot: u32) {
    sites[slot_index(within(place), SITE_WORDS)] = slot;
}

fn holds_an_individual(place: vec2i) -> bool {
    return slot_at(place) != 0u;
}

fn empty_site(place: vec2i) {
    for (var word = 0u; word < CELL_WORDS; word++) {
        set_cell_word(place, word, 0u);
    }
    if SITE_WORDS > CELL_WORDS {
        set_slot(place, 0u);
    }
}

fn is_in_zone(place: vec2i, zone: u32) -> bool {
    return true;
}
