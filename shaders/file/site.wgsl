// What the generated code of a model file can call.

@group(0) @binding(2) var<storage, read> constants: array<u32>;

// Mesa takes a choice between the bits of ±1.0 and ±0.0 for one between floats, and may change the zero's sign. So no
// driver is shown the bits of ±1.0 as a constant. The first of `constants` is the world's width.
fn hidden(word: u32) -> u32 {
    return word | (constants[0] >> 31u);
}

// A uniform as each thread's own value, since lavapipe compiles again and again where a branch is on uniforms alone.
fn per_thread(place: vec2i, uniform_word: u32) -> u32 {
    return uniform_word | (u32(place.x) >> 31u);
}

// The key of the stream at this position in the model's list.
fn listed_key(position: u32) -> vec2u {
    let keys = tick.keys[position / 2u];
    return select(keys.xy, keys.zw, position % 2u == 1u);
}

// The key of any stream, as `Key::new` in src/world/hash.rs.
fn key_of(stream: u32) -> vec2u {
    let moment = tick.keys[MOMENT];
    return threefry(moment.xy, vec2u(moment.z, (moment.w << 8u) | (stream & 255u)));
}
