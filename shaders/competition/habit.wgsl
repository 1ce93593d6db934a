// What individuals/poll asks of the game. Needs competition/lookup.

fn holds_an_individual(place: vec2i) -> bool {
    return energy_in(sites[stored(place)]) != 0u;
}

fn slot_at(place: vec2i) -> u32 {
    return slots[stored(place)];
}

// The rule that a cell is using, below its neighbourhood.
fn habit_at(place: vec2i, own: Labels) -> u32 {
    return current_rule(place) | (neighbourhood_at(place) << 16u);
}
