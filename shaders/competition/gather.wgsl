// Reads a rectangle. Reads: sites, slots, rules, labels. Writes: the records, one to a thread.

@group(0) @binding(4) var<storage, read_write> records: array<Cell>;

@compute @workgroup_size(THREADS)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    let place = place_of_record(id.x);
    if !holds_a_cell(place) {
        return;
    }
    let slot = slots[stored(place)];
    records[id.x].energy = energy_in(sites[stored(place)]);
    records[id.x].founder = labels[slot].founder;
    records[id.x].generation = labels[slot].generation;
    records[id.x].hue = labels[slot].hue;
    for (var part = 0u; part < PARTS; part++) {
        records[id.x].rules[part] = rules[slot * PARTS + part];
    }
}
