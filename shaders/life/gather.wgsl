// Reads a rectangle of words. Reads: cells. Writes: the records, one to a thread.

@group(0) @binding(0) var<storage, read> cells: array<u32>;
@group(0) @binding(1) var<storage, read_write> records: array<u32>;

@compute @workgroup_size(THREADS)
fn gather(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let record = thread_in_pass(group, thread);
    let place = place_of_record(record);
    if is_word_of_band(place) {
        records[record] = cells[row_start(place.y) + u32(place.x)];
    }
}
