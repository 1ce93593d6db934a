// Measures memory bandwidth. Reads: source. Writes: destination, each element by one thread.

@group(0) @binding(0) var<storage, read> source: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> destination: array<vec4u>;

@compute @workgroup_size(THREADS)
fn copy(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = id.y * groups.x * THREADS + id.x;
    destination[index] = source[index];
}
