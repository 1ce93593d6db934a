// Geometry. A "place" is a column and a row counted from the band's first row; it may lie outside the band
// or the world. A "site" is a column and a row of the world.

@group(0) @binding(101) var<uniform> band: Band;

fn world_width() -> u32 {
    return select(band.width, FIXED_WIDTH, FIXED_WIDTH != 0u);
}

fn world_height() -> u32 {
    return select(band.height, FIXED_HEIGHT, FIXED_WIDTH != 0u);
}

fn is_torus() -> bool {
    return select(band.torus, FIXED_TORUS, FIXED_WIDTH != 0u) != 0u;
}

// Unsigned, because the remainder of a negative number differs between devices. Good down to -48.
fn wrapped_by_division(coordinate: i32, side: u32) -> u32 {
    return (u32(coordinate) + 16u * side) % side;
}

fn wrapped(coordinate: i32, side: u32) -> u32 {
    if u32(coordinate) < side {
        return u32(coordinate);
    }
    return wrapped_by_division(coordinate, side);
}

// The same for a coordinate that is no further from the world than the halo reaches. It divides only if a side may be
// shorter than the halo. The `if` must stay one on constants: with a real branch in each read of a neighbour,
// SwiftShader never finishes compiling some model files.
fn wrapped_nearby(coordinate: i32, side: u32) -> u32 {
    if HALO > max(SHORTEST_SIDE, min(FIXED_WIDTH, FIXED_HEIGHT)) {
        return wrapped_by_division(coordinate, side);
    }
    return min(u32(coordinate), min(u32(coordinate) + side, u32(coordinate) - side));
}

fn site_at(place: vec2i) -> vec2u {
    return vec2u(wrapped(place.x, world_width()), wrapped(place.y + i32(band.first_row), world_height()));
}

// The same for a place of the band or its halo.
fn site_nearby(place: vec2i) -> vec2u {
    return vec2u(wrapped_nearby(place.x, world_width()), wrapped_nearby(place.y + i32(band.first_row), world_height()));
}

// False beyond a wall. A torus has its walls out of reach, which spares a branch on `is_torus`.
fn in_world(place: vec2i) -> bool {
    let last = select(vec2u(world_width(), world_height()) - 1u, vec2u(0xFFFFFFFFu), is_torus());
    return all(vec2u(place) + vec2u(0u, band.first_row) <= last);
}

fn in_band(place: vec2i) -> bool {
    return all(vec2u(place) < vec2u(world_width(), band.rows));
}

// Whether a row of the world is this band's, perhaps after going round the torus.
fn owns_row(row: i32) -> bool {
    return wrapped_nearby(row, world_height()) < band.rows;
}

// Where a row lies in a buffer with a halo. The band's own rows are never read from the halo.
fn stored_row(row: i32) -> u32 {
    return select(u32(row), wrapped_nearby(row, world_height()), owns_row(row)) + HALO;
}

// A place's index in a buffer with a halo. It must be no further than the halo reaches.
fn stored(place: vec2i) -> u32 {
    return stored_row(place.y) * world_width() + wrapped_nearby(place.x, world_width());
}

// The same for a place that is in the band.
fn stored_in_band(place: vec2i) -> u32 {
    return (u32(place.y) + HALO) * world_width() + u32(place.x);
}

// Directions run clockwise from north. Each table has two bits, the step plus one, for each direction.
fn step_towards(direction: u32) -> vec2i {
    return vec2i((vec2u(0x01A9u, 0x1A90u) >> vec2u(2u * direction)) & vec2u(3u)) - 1;
}

fn opposite(direction: u32) -> u32 {
    return direction ^ 4u;
}

// A long pass is cut into several dispatches, so `workgroup_id` means nothing by itself.
fn group_in_pass(group: vec3u) -> vec2u {
    return tick.first_group + group.xy;
}

// For a pass whose workgroups are in one row.
fn thread_in_pass(group: vec3u, thread: u32) -> u32 {
    return group_in_pass(group).x * THREADS + thread;
}

// A workgroup visits one tile, and each of its threads a short column of it.
const SITES_PER_THREAD: u32 = TILE * TILE / THREADS;

fn tile_corner(group: vec3u) -> vec2i {
    return vec2i(group_in_pass(group) * TILE);
}

// The nth of a thread's sites, counted from the tile's corner.
fn spot_in_tile(thread: u32, n: u32) -> vec2i {
    return vec2i(vec2u(thread % TILE, thread / TILE * SITES_PER_THREAD + n));
}

// For leaving a loop at its end. Lavapipe leaves only there, and would go through the whole body once more.
fn is_threads_last(n: u32, count: u32) -> bool {
    return n + THREADS >= count;
}
