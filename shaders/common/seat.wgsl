// Added to a shader that runs many worlds at once, by src/exec/gpu/batch/stacking.rs.

// After all other uniforms, as the inboxes are: lavapipe can crash where those that shaders branch on are not the first.
@group(0) @binding(199) var<uniform> seats: array<Seat, MOST_SEATS>;

// This workgroup's world, by its place in the dispatch and in the planes.
var<private> batch_seat: u32;
var<private> batch_berth: u32;
// As that world would see it alone. `batch_tick` counts from the start of the run of ticks.
var<private> tick: Tick;

// As `Key::new` in src/world/hash.rs.
fn key_of(seed: vec2u, number: vec2u, stream: u32) -> vec2u {
    return threefry(seed, vec2u(number.x, (number.y << 8u) | stream));
}

fn take_seat(group: vec3u) {
    let row = batch_tick.first_group.y + group.y;
    batch_seat = row / ROWS_OF_GROUPS;
    let seat = seats[batch_seat];
    batch_berth = seat.berth;
    tick.first_group = vec2u(batch_tick.first_group.x, row % ROWS_OF_GROUPS - group.y);
    tick.counts_events = batch_tick.counts_events;
    tick.number = seat.first_tick.x + batch_tick.number;
    make_keys(seat.seed, vec2u(tick.number, seat.first_tick.y + u32(tick.number < batch_tick.number)));
}
