// Hands over the marks, founders and generations of a rectangle's cells, and marks each cell with its own site.
//
// Reads: sites, slots. Writes: the records and the labels, one of each to a thread.

@group(0) @binding(0) var<storage, read> sites: array<u32>;
@group(0) @binding(1) var<storage, read> slots: array<u32>;
@group(0) @binding(2) var<storage, read_write> labels: array<Labels>;
@group(0) @binding(3) var<storage, read_write> records: array<array<u32, 3>>;

@compute @workgroup_size(THREADS)
fn trace(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let record = thread_in_pass(group, thread);
    let place = place_of_record(record);
    if !in_band(place) {
        return;
    }
    if energy_in(sites[stored(place)]) != 0u {
        let slot = slots[stored(place)];
        records[record] = array(labels[slot].mark, labels[slot].founder, labels[slot].generation);
        labels[slot].mark = site_at(place).y * world_width() + site_at(place).x + 1u;
    }
}
