// A cell afloat shows its heading.

fn arrows_of(record: Record) -> u32 {
    let plot = unpack(record);
    return select(0u, one_arrow(plot.heading), plot.faction != 0u && plot.water);
}
