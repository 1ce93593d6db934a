// Reads a rectangle of words. Reads: cells. Writes: the records, one to a thread.

@group(0) @binding(0) var<storage, read> cells: array<u32>;
@group(0) @binding(1) var<storage, read_write> records: array<u32>;

@compute @workgroup_size(THREADS)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    let place = place_of_record(id.x);
    if is_word_of_band(place) {
        records[id.x] = cells[row_start(place.y) + u32(place.x)];
    }
}
