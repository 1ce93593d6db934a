// What common/paint shows of a site, as in src/models/competition/colors.rs. Only reads.

@group(0) @binding(3) var<storage, read> labels: array<Labels>;

fn shade_at(place: vec2i) -> u32 {
    let index = stored(place);
    let energy = energy_in(sites[index]);
    if energy == 0u {
        return FIRST_GROUND_SHADE + min(ground_in(sites[index]), KINDS_OF_GROUND);
    }
    switch painting.mode {
        case BY_LINEAGE: { return 1u + (labels[slots[index]].hue >> 8u); }
        case BY_FOUNDER: { return 1u + ((labels[slots[index]].founder * FOUNDER_SCRAMBLE) >> 24u); }
        case BY_ENERGY: { return 1u + ramp_step(energy); }
        case BY_GENERATION: { return 1u + ramp_step(labels[slots[index]].generation); }
        default: { return 1u + ramp_step(threshold_of(current_rule(place))); }
    }
}

fn arrows_at(place: vec2i) -> u32 {
    let energy = energy_in(sites[stored(place)]);
    if energy == 0u {
        return 0u;
    }
    let rule = acting_rule(current_rule(place), neighbourhood_at(place));
    return select(0u, pair_of_arrows(first_of(rule), second_of(rule)), energy >= threshold_of(rule));
}
