// A site as it is stored, which is `Plot` in src/models/foragers/plot.rs, and as it is worked on.
// Food is the high half of the first word, so that regrowth can be an atomic max on that word.

alias Record = vec2u;

struct Plot {
    agent: u32,
    // The ticks for which a dead agent will still block the site.
    lingers: u32,
    food: u32,
    physical: u32,
    mental: u32,
}

fn unpack(record: Record) -> Plot {
    return Plot(record.x & 0xFFu, (record.x >> 8u) & 0xFFu, record.x >> 16u, record.y & 0xFFFFu, record.y >> 16u);
}

fn pack(plot: Plot) -> Record {
    return Record(plot.agent | (plot.lingers << 8u) | (plot.food << 16u), plot.physical | (plot.mental << 16u));
}
