// Reading the world. The generated code defines `word_of_world`, for a buffer with READ_WORDS for each site.

// One word of the cell at an offset. Beyond a wall it is zero.
fn cell_word(place: vec2i, dx: u32, dy: u32, word: u32) -> u32 {
    let other = place + bitcast<vec2i>(vec2u(dx, dy));
    return select(0u, word_of_world(cell_index(anywhere(other), READ_WORDS) + word), in_world(other));
}

// The slot of the individual that was on a site when the tick began, or 0.
fn slot_before(place: vec2i) -> u32 {
    return word_of_world(slot_index(within(place), READ_WORDS));
}

// A thread visits so many rows of one column.
fn first_of_strip(strip: u32, rows: u32) -> vec2i {
    return vec2i(vec2u(strip % world_width(), strip / world_width() * rows));
}
