// A site as it is stored, which is `Plot` in src/models/factions/plot.rs, and as it is worked on.

alias Record = array<u32, 3>;

struct Plot {
    faction: u32,
    sick: bool,
    water: bool,
    heading: u32,
    age: u32,
    strength: u32,
    period: u32,
    ticker: u32,
}

fn unpack(record: Record) -> Plot {
    let flags = (vec4u(record[0]) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xFFu);
    return Plot(flags.x, flags.y != 0u, flags.z != 0u, flags.w, record[1] & 0xFFFFu, record[1] >> 16u, record[2] & 0xFFFFu, record[2] >> 16u);
}

fn pack(plot: Plot) -> Record {
    let flags = plot.faction | (u32(plot.sick) << 8u) | (u32(plot.water) << 16u) | (plot.heading << 24u);
    return Record(flags, plot.age | (plot.strength << 16u), plot.period | (plot.ticker << 16u));
}

fn vacant(water: bool) -> Plot {
    return Plot(0u, false, water, 0u, 0u, 0u, 0u, 0u);
}
