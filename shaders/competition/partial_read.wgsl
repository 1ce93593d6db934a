// Reads a rectangle without its rulesets. Reads: sites, slots, labels. Writes: the records, one to a thread.

@group(0) @binding(4) var<storage, read_write> records: array<vec4u>;

@compute @workgroup_size(THREADS)
fn partial_read(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let record = thread_in_pass(group, thread);
    let place = place_of_record(record);
    if holds_a_cell(place) {
        let own = labels[slots[stored(place)]];
        records[record] = vec4u(energy_in(sites[stored(place)]), own.founder, own.generation, own.hue);
    }
}
