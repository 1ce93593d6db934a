// Hands over the marks, founders and generations of a rectangle's cells, and marks each cell with its own site.
//
// Reads: the sites. Writes: the records and the labels, one of each to a thread.

@group(0) @binding(12) var<storage, read_write> records: array<array<u32, 3>>;

@compute @workgroup_size(THREADS)
fn trace(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let record = thread_in_pass(group, thread);
    let place = place_of_record(record);
    if !in_band(place) {
        return;
    }
    if holds_an_individual(place) {
        let slot = slot_at(place);
        records[record] = array(labels[slot].mark, labels[slot].founder, labels[slot].generation);
        labels[slot].mark = site_at(place).y * world_width() + site_at(place).x + 1u;
    }
}
