// Where things lie in a buffer with a halo that has so many `words` for each site. A row has all its cells first. In a
// file with individuals their slots come next, and file/post has more.

// A place's column, and its row in such a buffer. It must be no further than the halo reaches.
fn anywhere(place: vec2i) -> vec2u {
    return vec2u(wrapped_nearby(place.x, world_width()), stored_row(place.y));
}

// The same for a place that is in the band.
fn within(place: vec2i) -> vec2u {
    return vec2u(place) + vec2u(0u, HALO);
}

fn cell_index(at: vec2u, words: u32) -> u32 {
    return at.y * (words * world_width()) + at.x * CELL_WORDS;
}

fn slot_index(at: vec2u, words: u32) -> u32 {
    return (at.y * words + CELL_WORDS) * world_width() + at.x;
}
