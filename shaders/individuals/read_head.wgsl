// For a pass that declares `records`.

// Fills all of a record but its genes. Returns whether the site has an individual.
fn read_head(record: u32, place: vec2i) -> bool {
    for (var word = 0u; word < CELL_WORDS; word++) {
        records[record][word] = cell_word_at(place, word);
    }
    let own = labels_at(place);
    records[record][FIRST_LABEL] = own.x;
    records[record][FIRST_LABEL + 1u] = own.y;
    records[record][FIRST_LABEL + 2u] = own.z;
    return own.x != 0u;
}
