// What common/paint shows of a site, as in src/models/competition/host/paint.rs. Only reads.

@group(0) @binding(3) var<storage, read> labels: array<Labels>;

fn energy_step(energy: u32) -> u32 {
    let fine = min(energy, FINE_ENERGIES);
    return min(fine + (energy - fine) / ENERGIES_IN_A_STEP, 255u);
}

fn shade_of_cell(place: vec2i) -> u32 {
    let index = stored(place);
    switch painting.mode {
        case BY_LINEAGE: { return 1u + (labels[slots[index]].hue >> 8u); }
        case BY_FOUNDER: { return 1u + ((labels[slots[index]].founder * FOUNDER_SCRAMBLE) >> 24u); }
        case BY_ENERGY: { return 1u + energy_step(energy_in(sites[index])); }
        case BY_GENERATION: { return 1u + ramp_step(labels[slots[index]].generation); }
        default: { return 1u + energy_step(threshold_of(current_rule(place))); }
    }
}

// The cell that lends an empty place its colour, or else that place. Other rows' cells may be in another band.
fn lender(place: vec2i) -> vec2i {
    if countOneBits(neighbourhood_at(place)) >= 2u {
        for (var turn = 0u; turn < 4u; turn++) {
            let beside = place + vec2i(i32(1u + turn / 2u) * select(-1, 1, turn % 2u == 1u), 0);
            if in_world(beside) && energy_in(sites[stored(beside)]) != 0u {
                return vec2i(i32(wrapped(beside.x, world_width())), place.y);
            }
        }
    }
    return place;
}

fn shade_at(place: vec2i) -> u32 {
    let word = sites[stored(place)];
    let bare = FIRST_GROUND_SHADE + min(ground_in(word), KINDS_OF_GROUND);
    var shown = place;
    if painting.solid != 0u && painting.arrows == 0u {
        let site = site_at(place);
        if ground_in(word) == ROCK || (ground_in(word) != 0u && (site.x + site.y) % HATCHING == 0u) {
            return bare;
        }
        if energy_in(word) == 0u {
            shown = lender(place);
        }
    }
    let index = stored(shown);
    if energy_in(sites[index]) == 0u {
        return bare;
    }
    let is_dim = painting.highlight != 0u && !is_in_family(labels[slots[index]].founder);
    return shade_of_cell(shown) + select(0u, DIMMING, is_dim);
}

fn arrows_at(place: vec2i) -> u32 {
    let word = sites[stored(place)];
    let energy = energy_in(word);
    let is_solid = painting.solid != 0u;
    if energy == 0u {
        return select(0u, CLEARING, is_solid && ground_in(word) != ROCK);
    }
    let rule = acting_rule(current_rule(place), neighbourhood_at(place));
    if energy < threshold_of(rule) {
        return select(0u, disc(energy * LARGEST_DISC / threshold_of(rule)), is_solid);
    }
    let first = first_of(rule);
    return select(pair_of_arrows(first, second_of(rule)), pair_on_disc(first, second_of(rule)), is_solid);
}
