// Putting a record on a site. The pass supplies `given_word(record, word) -> u32`.

fn put_cell(place: vec2i, record: u32) {
    for (var word = 0u; word < CELL_WORDS; word++) {
        set_cell_word(place, word, given_word(record, word));
    }
}

fn put_individual(place: vec2i, record: u32, slot: u32) {
    set_slot(place, slot);
    let founder = given_word(record, FIRST_LABEL);
    labels[slot] = Labels(founder, given_word(record, FIRST_LABEL + 1u), given_word(record, FIRST_LABEL + 2u), 0u);
    put_genes(record, slot);
}

fn put_genes(record: u32, slot: u32) {
    for (var part = 0u; part < PARTS; part++) {
        let at = min(FIRST_GENE_WORD + 4u * part + vec4u(0u, 1u, 2u, 3u), vec4u(RECORD_WORDS - 1u));
        let words = vec4u(
            given_word(record, at.x), given_word(record, at.y), given_word(record, at.z), given_word(record, at.w),
        );
        genes[slot * PARTS + part] = select(vec4u(0u), words, are_in_record(part));
    }
}
