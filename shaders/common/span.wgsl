// For a tick that works a tile out in workgroup memory, together with the HALO sites all round it.
// A "spot" is counted from the tile's corner.

const SPAN: u32 = TILE + 2u * HALO;

// The highest key of those that want each site.
var<workgroup> claims: array<atomic<u32>, SPAN * SPAN>;

fn index_in_span(spot: vec2i) -> u32 {
    return u32(spot.y + i32(HALO)) * SPAN + u32(spot.x + i32(HALO));
}

fn spot_in_span(index: u32) -> vec2i {
    return vec2i(vec2u(index % SPAN, index / SPAN)) - i32(HALO);
}

fn is_within(spot: vec2i, reach: u32) -> bool {
    return all(vec2u(spot + i32(reach)) < vec2u(TILE + 2u * reach));
}

// False beyond a wall, and where a tile overhangs its band so far that nothing there matters.
fn can_be_read(place: vec2i) -> bool {
    return in_world(place) & all(place < vec2i(vec2u(world_width(), band.rows) + HALO));
}

// Rank decides, then the lot. The direction makes the key unique, and tells the site where its winner came from.
fn claim(wanted: vec2i, rank: u32, random: u32, direction: u32) {
    atomicMax(&claims[index_in_span(wanted)], (rank << 16u) | (1u << 15u) | ((random >> 20u) << 3u) | direction);
}

const NOBODY: u32 = 8u;

// The direction in which a site's winner travels, or NOBODY.
fn winning_direction(spot: vec2i) -> u32 {
    let key = atomicLoad(&claims[index_in_span(spot)]);
    return select(NOBODY, key & 7u, key != 0u);
}
