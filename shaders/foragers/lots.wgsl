// Who may split under `max_agents`: those whose lots are below the cutoff, which is the lot of the first for whom there
// is no room. It is found a byte at a time, from the top, by counting the lots that begin as it does.

struct Histogram {
    // The lots that have each value of the byte that is being sought.
    lots: array<atomic<u32>, 256>,
    living: atomic<u32>,
}

struct Search {
    // The bytes that have been found, and zeros.
    cutoff: u32,
    // How many of the lots that begin so may still split. The search is over once that is 0.
    room: u32,
    // The bits below the byte that is being sought.
    shift: u32,
    unused: u32,
}

const TOP_BYTE: u32 = 24u;

fn lot_of(place: vec2i) -> u32 {
    return draw(ACT, site_at(place), 1u).x >> 1u;
}

// Of the buffer `ready`, which has a bit for each agent that would split.
fn words_across() -> u32 {
    return (world_width() + 31u) / 32u;
}
