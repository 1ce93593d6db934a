// Adds up every band's copy of a small plane. Reads: parts. Writes: whole, by its one thread.

@group(0) @binding(0) var<storage, read> parts: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> whole: vec4u;

@compute @workgroup_size(1)
fn sum() {
    var total = vec4u(0u);
    for (var part = 0u; part < arrayLength(&parts); part++) {
        total += parts[part];
    }
    whole = total;
}
