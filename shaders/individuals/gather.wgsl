// Reads a rectangle. Reads: the sites and the pool. Writes: the records, one to a thread.

@group(0) @binding(12) var<storage, read_write> records: array<array<u32, RECORD_WORDS>>;

@compute @workgroup_size(THREADS)
fn gather(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let record = thread_in_pass(group, thread);
    let place = place_of_record(record);
    if !in_band(place) || !read_head(record, place) {
        return;
    }
    for (var part = 0u; part < PARTS; part++) {
        let words = genes[slot_at(place) * PARTS + part];
        let first = FIRST_GENE_WORD + 4u * part;
        let counts = are_in_record(part);
        records[record][first] = words.x;
        if counts.y { records[record][first + 1u] = words.y; }
        if counts.z { records[record][first + 2u] = words.z; }
        if counts.w { records[record][first + 3u] = words.w; }
    }
}
