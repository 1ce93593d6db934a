// Undoes `pack`, on the device that the letter was for.
//
// Reads: the letter, a thread to each entry. Writes: the parcel of that entry's column, which no other entry has.

struct Letter {
    count: u32,
    entries: array<vec4u>,
}

@group(0) @binding(0) var<storage, read_write> parcels: array<vec4u>;
@group(0) @binding(1) var<storage, read> letter: Letter;

@compute @workgroup_size(THREADS)
fn unpack(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let parts = arrayLength(&parcels) / world_width();
    if thread_in_pass(group, thread) >= letter.count {
        return;
    }
    let entry = thread_in_pass(group, thread) * (parts + 1u);
    let x = letter.entries[entry].x;
    for (var part = 0u; part < parts; part++) {
        parcels[x * parts + part] = letter.entries[entry + 1u + part];
    }
}
