// What individuals/poll tells of an individual, as `Population::habit` in src/model/individuals/host.rs does.

fn habit_at(place: vec2i, own: Labels) -> u32 {
    return min(own.generation, 0xFFFFFFu);
}
