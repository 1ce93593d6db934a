// For passes that change what a band's pool holds.

@group(0) @binding(10) var<storage, read_write> genes: array<vec4u>;
@group(0) @binding(11) var<storage, read_write> labels: array<Labels>;

// So many threads copy a slot, and between them move a whole line of the cache at a time.
const COPIERS: u32 = 8u;
