// Moves the parcels in an outbox into a message for another device. Few columns have one, and only those travel.
//
// Reads and writes: the outbox, a thread to each column. Writes: the message, at places given out by an atomic.

// Each entry is a column, in an element of its own, and then its parcel.
struct Message {
    count: atomic<u32>,
    entries: array<vec4u>,
}

@group(0) @binding(0) var<storage, read_write> parcels: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> message: Message;

@compute @workgroup_size(THREADS)
fn pack(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let x = thread_in_pass(group, thread);
    let parts = arrayLength(&parcels) / world_width();
    if x >= world_width() {
        return;
    }
    if parcels[x * parts].x == 0u {
        return;
    }
    let entry = atomicAdd(&message.count, 1u) * (parts + 1u);
    message.entries[entry] = vec4u(x, 0u, 0u, 0u);
    for (var part = 0u; part < parts; part++) {
        message.entries[entry + 1u + part] = parcels[x * parts + part];
    }
    parcels[x * parts] = vec4u(0u);
}
