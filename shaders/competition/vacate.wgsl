// The first half of writing a rectangle: frees the slots of the cells in it.
//
// Reads: sites, slots. Writes: the free list, at positions reserved by atomic. Nothing takes a slot in this pass.

@group(0) @binding(4) var<storage, read_write> free: FreeSlots;

@compute @workgroup_size(THREADS)
fn vacate(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let record = thread_in_pass(group, thread);
    let place = place_of_record(record);
    if holds_a_cell(place) {
        free.slots[atomicAdd(&free.count, 1u)] = slots[stored(place)];
    }
}
