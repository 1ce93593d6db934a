// The tick as one site sees it. Both sites of a meeting make the same draw, and each works out its own fate.

const KILLS = 0u;
const BIRTHS = 1u;

fn pick(place: vec2i) -> u32 {
    return 2u * (draw(PICK, site_at(place), 0u).x % 4u);
}

fn next_record(place: vec2i) -> Record {
    let own = record_at(place);
    let direction = pick(place);
    let there = place + step_towards(direction);
    if !in_world(there) || pick(there) != opposite(direction) {
        return own;
    }
    let other = record_at(there);
    let words = draw(MEETING, site_at(min(place, there)), 0u);
    if happens(rules.mobility, words.x) {
        return other;
    }
    if own != 0u && other == own % 3u + 1u && happens(rules.selection, words.y) {
        count_event(KILLS);
        return 0u;
    }
    if own == 0u && other != 0u && happens(rules.breeding, words.y) {
        count_event(BIRTHS);
        return other;
    }
    return own;
}
