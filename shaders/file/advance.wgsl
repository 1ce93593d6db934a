// Gives each site a new cell, by a model file's `start`, `tick` or `settle`.
//
// Reads: one copy of the world (with halo). Writes: another, each site by the one thread that has it.

fn put(place: vec2i, word: u32, value: u32) {
    write_word(cell_index(within(place), WRITTEN_WORDS) + word, value);
}

fn visit_strip(strip: u32, thread: u32) {
    if !has_stopped(strip) {
        visit_sites(strip);
    }
}
