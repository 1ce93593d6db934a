// Measures memory bandwidth. Reads: source. Writes: destination, each element by one thread.

@group(0) @binding(0) var<storage, read> source: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> destination: array<vec4u>;

@compute @workgroup_size(THREADS)
fn copy(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    // There are THREADS workgroups to a row.
    let index = (group.y * THREADS + group.x) * THREADS + thread;
    destination[index] = source[index];
}
