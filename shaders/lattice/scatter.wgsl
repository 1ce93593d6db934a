// Writes a rectangle. Reads: the records. Writes: sites, one to a thread.

@group(0) @binding(0) var<storage, read> records: array<array<u32, RECORD_WORDS>>;
@group(0) @binding(1) var<storage, read_write> sites: array<array<u32, RECORD_WORDS>>;

@compute @workgroup_size(THREADS)
fn scatter(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let record = thread_in_pass(group, thread);
    if in_band(place_of_record(record)) {
        sites[stored(place_of_record(record))] = records[record];
    }
}
