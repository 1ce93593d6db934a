// Writes a rectangle. Reads: the records. Writes: sites, one to a thread.

@group(0) @binding(0) var<storage, read> records: array<array<u32, RECORD_WORDS>>;
@group(0) @binding(1) var<storage, read_write> sites: array<array<u32, RECORD_WORDS>>;

@compute @workgroup_size(THREADS)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    if in_band(place_of_record(id.x)) {
        sites[stored(place_of_record(id.x))] = records[id.x];
    }
}
