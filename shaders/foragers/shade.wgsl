// What a site looks like, as in src/models/foragers/looks.rs.

fn shade_of(record: Record) -> u32 {
    let plot = unpack(record);
    let mode = painting.mode;
    let full = painting.second_high;
    if plot.agent == 0u || mode == FOOD_ALONE {
        return ramp_step(plot.food);
    }
    if plot.agent == DEAD {
        return DEAD_SHADE;
    }
    return FIRST_AGENT_SHADE + min(select(plot.physical, plot.mental, mode == BY_MENTAL), full) * 255u / full;
}
