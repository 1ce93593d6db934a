// Reads a rectangle. Reads: sites, slots, rules, labels. Writes: the records, one to a thread.

@group(0) @binding(4) var<storage, read_write> records: array<Cell>;

@compute @workgroup_size(THREADS)
fn gather(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let record = thread_in_pass(group, thread);
    let place = place_of_record(record);
    if !holds_a_cell(place) {
        return;
    }
    let slot = slots[stored(place)];
    records[record].energy = energy_in(sites[stored(place)]);
    records[record].founder = labels[slot].founder;
    records[record].generation = labels[slot].generation;
    records[record].hue = labels[slot].hue;
    for (var part = 0u; part < PARTS; part++) {
        records[record].rules[part] = rules[slot * PARTS + part];
    }
}
