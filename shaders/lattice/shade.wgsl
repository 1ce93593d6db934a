// What common/paint shows of a site, by the model's `shade_of` and `arrows_of`. Only reads.

@group(0) @binding(0) var<storage, read> sites: array<Record>;

fn shade_at(place: vec2i) -> u32 {
    return shade_of(sites[stored(place)]);
}

fn arrows_at(place: vec2i) -> u32 {
    return arrows_of(sites[stored(place)]);
}
