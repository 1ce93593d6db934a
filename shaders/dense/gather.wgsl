// Reads a rectangle. Reads: sites. Writes: the records, one to a thread.

@group(0) @binding(0) var<storage, read> sites: array<array<u32, RECORD_WORDS>>;
@group(0) @binding(1) var<storage, read_write> records: array<array<u32, RECORD_WORDS>>;

@compute @workgroup_size(THREADS)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    if in_band(place_of_record(id.x)) {
        records[id.x] = sites[stored(place_of_record(id.x))];
    }
}
