// What common/paint shows of a site, by one of a model file's colour modes. It only reads the world.

var<private> shade: u32;

fn put(place: vec2i, output: u32, value: u32) {
    shade = value;
}

fn shade_at(place: vec2i) -> u32 {
    if !follows_a_fault(place) {
        note_fault(place, rule(place));
    }
    return highlighted(place, shade);
}

fn arrows_at(place: vec2i) -> u32 {
    return 0u;
}
