// The second half of writing a rectangle: gives each of its new cells a slot. Rock takes none.
//
// Reads: the records. Writes: one site to a thread, and the slot that it reserves. Nothing frees a slot in this pass.

@group(0) @binding(0) var<storage, read> records: array<Cell>;
@group(0) @binding(1) var<storage, read_write> sites: array<u32>;
@group(0) @binding(2) var<storage, read_write> slots: array<u32>;
@group(0) @binding(3) var<storage, read_write> rules: array<vec4u>;
@group(0) @binding(4) var<storage, read_write> labels: array<Labels>;
@group(0) @binding(5) var<storage, read_write> free: FreeSlots;

@compute @workgroup_size(THREADS)
fn occupy(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let record = thread_in_pass(group, thread);
    let place = place_of_record(record);
    if !in_band(place) {
        return;
    }
    let ground = sites[stored(place)] & GROUND_BITS;
    let energy = select(records[record].energy, 0u, ground_in(ground) == ROCK);
    sites[stored(place)] = ground | energy;
    if energy == 0u {
        return;
    }
    let slot = free.slots[atomicSub(&free.count, 1u) - 1u];
    slots[stored(place)] = slot;
    labels[slot] = Labels(records[record].founder, records[record].generation, records[record].hue, 0u);
    for (var part = 0u; part < PARTS; part++) {
        rules[slot * PARTS + part] = records[record].rules[part];
    }
}
