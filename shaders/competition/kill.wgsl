// Part of `cull`: an event's `kill`.

fn altered(site: vec2u, word: u32) -> u32 {
    return select(word, word & GROUND_BITS, strikes(site, ground_in(word)));
}
