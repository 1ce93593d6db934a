// For passes that read whole cells.

@group(0) @binding(0) var<storage, read> sites: array<u32>;
@group(0) @binding(1) var<storage, read> slots: array<u32>;
@group(0) @binding(2) var<storage, read> rules: array<vec4u>;
@group(0) @binding(3) var<storage, read> labels: array<Labels>;

fn holds_a_cell(place: vec2i) -> bool {
    return in_band(place) && energy_in(sites[stored(place)]) != 0u;
}
