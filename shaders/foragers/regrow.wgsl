// Food grows on random sites. Every band makes all of the draws, one to a thread, and keeps those that fall on it.
//
// Writes: next, by atomic max. The low half of the word is the same in every write, so the most food wins.

@group(0) @binding(0) var<uniform> rules: Rules;
@group(0) @binding(1) var<storage, read_write> next: array<atomic<u32>>;

@compute @workgroup_size(THREADS)
fn regrow(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let n = thread_in_pass(group, thread);
    let counter = vec2u(n & 0xFFFFFu, n >> 20u);
    let site = draw(REGROW, counter, 0u) % vec2u(world_width(), world_height());
    let place = vec2i(site) - vec2i(0, i32(band.first_row));
    if n < rules.regrowth && in_band(place) {
        let food = 1u + draw(REGROW, counter, 1u).x % rules.max_food;
        let word = stored(place) * RECORD_WORDS;
        atomicMax(&next[word], (food << 16u) | (atomicLoad(&next[word]) & 0xFFFFu));
    }
}
