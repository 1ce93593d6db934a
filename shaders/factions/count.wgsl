// What the statistics add up, as in src/models/factions/looks.rs.

fn count(record: Record) {
    let plot = unpack(record);
    if plot.faction == 0u {
        return;
    }
    tally(POPULATION, 1u);
    tally(AFLOAT, u32(plot.water));
    let first = FIRST_FACTION_SUM + SUMS_PER_FACTION * (plot.faction - 1u);
    tally(first, 1u);
    tally(first + 1u, plot.strength);
    tally(first + 2u, plot.period);
    tally(first + 3u, u32(plot.sick));
}
