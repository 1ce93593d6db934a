// The game's sites, as individuals/contents asks for them.

@group(0) @binding(0) var<storage, read_write> sites: array<u32>;
@group(0) @binding(1) var<storage, read_write> slots: array<u32>;

fn cell_word_at(place: vec2i, word: u32) -> u32 {
    return energy_in(sites[stored_in_band(place)]);
}

fn set_cell_word(place: vec2i, word: u32, energy: u32) {
    sites[stored_in_band(place)] = (sites[stored_in_band(place)] & GROUND_BITS) | energy;
}

fn empty_site(place: vec2i) {
    set_cell_word(place, 0u, 0u);
}

fn holds_an_individual(place: vec2i) -> bool {
    return cell_word_at(place, 0u) != 0u;
}

fn slot_at(place: vec2i) -> u32 {
    return slots[stored_in_band(place)];
}

fn set_slot(place: vec2i, slot: u32) {
    slots[stored_in_band(place)] = slot;
}

fn is_in_zone(place: vec2i, zone: u32) -> bool {
    let ground = ground_in(sites[stored_in_band(place)]);
    return select(ground == zone, ground != ROCK, zone == 0u);
}
