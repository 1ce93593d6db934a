// For passes that only look: a cell's energy, its neighbourhood, and the rule that it picks.

@group(0) @binding(0) var<storage, read> sites: array<u32>;
@group(0) @binding(1) var<storage, read> slots: array<u32>;
@group(0) @binding(2) var<storage, read> genes: array<u32>;

// The energies west of a place, on it, and east of it.
fn energies_across(place: vec2i) -> vec3u {
    let row = stored_row(place.y) * world_width();
    let west = place - vec2i(1, 0);
    let east = place + vec2i(1, 0);
    let words = vec3u(
        sites[row + wrapped_nearby(west.x, world_width())],
        sites[row + u32(place.x)],
        sites[row + wrapped_nearby(east.x, world_width())],
    );
    return select(vec3u(0u), words & vec3u(0xFFFFu), vec3(in_world(west), in_world(place), in_world(east)));
}

fn neighbourhood_of(above: vec3u, level: vec3u, below: vec3u) -> u32 {
    return dot(min(above, vec3u(1u)), vec3u(128u, 1u, 2u))
        + dot(min(level, vec3u(1u)), vec3u(64u, 0u, 4u))
        + dot(min(below, vec3u(1u)), vec3u(32u, 16u, 8u));
}

fn rule_in_slot(slot: u32, neighbourhood: u32) -> u32 {
    return (genes[slot * (RULES / 2u) + neighbourhood / 2u] >> (neighbourhood % 2u * 16u)) & 0xFFFFu;
}

fn neighbourhood_at(place: vec2i) -> u32 {
    let down = vec2i(0, 1);
    return neighbourhood_of(energies_across(place - down), energies_across(place), energies_across(place + down));
}

fn current_rule(place: vec2i) -> u32 {
    return rule_in_slot(slots[stored(place)], neighbourhood_at(place));
}
