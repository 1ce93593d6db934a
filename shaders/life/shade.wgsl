// What common/paint shows of a cell. Its places count cells. Only reads.

@group(0) @binding(0) var<storage, read> cells: array<u32>;

fn shade_at(place: vec2i) -> u32 {
    return (cells[row_start(place.y) + u32(place.x) / 32u] >> (u32(place.x) % 32u)) & 1u;
}

fn arrows_at(place: vec2i) -> u32 {
    return 0u;
}
