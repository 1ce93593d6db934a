// What a site looks like, as in src/models/factions/looks.rs.

fn shade_of(record: Record) -> u32 {
    let plot = unpack(record);
    if plot.faction == 0u {
        return u32(plot.water);
    }
    switch painting.mode {
        case BY_FACTION: { return FIRST_CELL_SHADE + plot.faction - 1u; }
        case BY_STRENGTH: { return FIRST_CELL_SHADE + ramp_step(plot.strength); }
        case BY_AGE: { return FIRST_CELL_SHADE + ramp_step(plot.age); }
        default: { return FIRST_CELL_SHADE + u32(plot.sick); }
    }
}
