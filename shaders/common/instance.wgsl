// Added to a shader that runs many worlds at once, by src/exec/gpu/stacking.rs. The prefix keeps its names apart
// from a model's.

// After all other uniforms, as the inboxes are: lavapipe can crash where those that shaders branch on are not the
// first.
@group(0) @binding(199) var<uniform> batch_instances: array<Instance, BATCH_INSTANCES>;

// This workgroup's world, by its place in the dispatch and in the buffers.
var<private> batch_instance: u32;
var<private> batch_slot: u32;
// As that world would see it alone. `batch_tick` counts from the start of the run of ticks.
var<private> tick: Tick;

// As `Key::new` in src/world/hash.rs.
fn batch_key(seed: vec2u, number: vec2u, stream: u32) -> vec2u {
    return threefry(seed, vec2u(number.x, (number.y << 8u) | stream));
}

fn batch_take_instance(group: vec3u) {
    let row = batch_tick.first_group.y + group.y;
    batch_instance = row / BATCH_ROWS;
    let instance = batch_instances[batch_instance];
    batch_slot = instance.slot;
    tick.first_group = vec2u(batch_tick.first_group.x, row % BATCH_ROWS - group.y);
    tick.counts_events = batch_tick.counts_events;
    tick.number = instance.first_tick.x + batch_tick.number;
    batch_make_keys(instance.seed, vec2u(tick.number, instance.first_tick.y + u32(tick.number < batch_tick.number)));
}
