// The first half of writing a rectangle: frees the slots of the individuals in it.
//
// Reads: the sites. Writes: the free list, at positions reserved by atomic. Nothing takes a slot in this pass.

@compute @workgroup_size(THREADS)
fn vacate(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let place = place_of_record(thread_in_pass(group, thread));
    if in_band(place) && holds_an_individual(place) {
        free_slot(slot_at(place));
    }
}
