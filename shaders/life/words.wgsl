// Life's buffers hold 32 cells to a word, with the westmost in bit 0. A row is a whole number of pairs of words,
// and is zero past the world's edge. Here a "place" counts words across, not cells.

fn pairs_across() -> u32 {
    return (world_width() + 63u) / 64u;
}

fn row_start(row: i32) -> u32 {
    return stored_row(row) * 2u * pairs_across();
}

fn is_word_of_band(place: vec2i) -> bool {
    return u32(place.x) < (world_width() + 31u) / 32u && u32(place.y) < band.rows;
}

fn lowest_bits(count: i32) -> u32 {
    return select(0xFFFFFFFFu, (1u << (u32(max(count, 0)) % 32u)) - 1u, count < 32);
}

// Which of the 32 columns from `west` lie between the world's edges.
fn columns_inside(west: i32) -> u32 {
    return lowest_bits(i32(world_width()) - west) & ~lowest_bits(-west);
}
