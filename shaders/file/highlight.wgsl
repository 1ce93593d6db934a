// What a picture needs of a site's individual. Only reads.

@group(0) @binding(11) var<storage, read> labels: array<Labels>;

// Zeros for none.
fn labels_at(place: vec2i) -> Labels {
    if slot_before(place) == 0u {
        return Labels();
    }
    return labels[slot_before(place)];
}

// Dims an individual that is not of the chosen family, as `highlighted` in src/model/file/engine.rs does.
fn highlighted(place: vec2i, shade: u32) -> u32 {
    let founder = labels_at(place).founder;
    if ((painting.highlight == 0u) | (founder == 0u)) || is_in_family(founder) {
        return shade;
    }
    let shifts = vec3u(0u, 8u, 16u);
    let channels = (12u + ((vec3u(color_of_shade(shade)) >> shifts) & vec3u(255u)) / 6u) << shifts;
    return (1u << 24u) | channels.r | channels.g | channels.b;
}
