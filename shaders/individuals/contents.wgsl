// What the slots of a band's pool hold. For its sites, which must be `in_band`, the model supplies:
//
// holds_an_individual(place) -> bool      slot_at(place) -> u32             set_slot(place, slot)
// cell_word_at(place, word) -> u32        set_cell_word(place, word, value)
// empty_site(place)                       is_in_zone(place, zone) -> bool, where 0 is any ground that can hold a cell

@group(0) @binding(10) var<storage, read_write> genes: array<vec4u>;
@group(0) @binding(11) var<storage, read_write> labels: array<Labels>;

// Where the parts of a record begin, as in src/model/individuals/record.rs.
const FIRST_LABEL: u32 = CELL_WORDS;
const FIRST_GENE_WORD: u32 = CELL_WORDS + 3u;

// Which words of a part are in a record. The others are zeros.
fn are_in_record(part: u32) -> vec4<bool> {
    return FIRST_GENE_WORD + 4u * part + vec4u(0u, 1u, 2u, 3u) < vec4u(RECORD_WORDS);
}

// The founder, the generation and the hue, or zeros.
fn labels_at(place: vec2i) -> vec3u {
    if !holds_an_individual(place) {
        return vec3u(0u);
    }
    let own = labels[slot_at(place)];
    return vec3u(own.founder, own.generation, own.hue);
}
