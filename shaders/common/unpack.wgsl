// Undoes `pack`, on the device that the message was for.
//
// Reads: the message, a thread to each entry. Writes: the parcel of that entry's column, which no other entry has.

struct Message {
    count: u32,
    entries: array<vec4u>,
}

@group(0) @binding(0) var<storage, read_write> parcels: array<vec4u>;
@group(0) @binding(1) var<storage, read> message: Message;

@compute @workgroup_size(THREADS)
fn unpack(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let parts = arrayLength(&parcels) / world_width();
    if thread_in_pass(group, thread) >= message.count {
        return;
    }
    let entry = thread_in_pass(group, thread) * (parts + 1u);
    let x = message.entries[entry].x;
    for (var part = 0u; part < parts; part++) {
        parcels[x * parts + part] = message.entries[entry + 1u + part];
    }
}
