// What `settle` can ask about the post. Reads: halfway and inboxes (with halos), and order.

@group(0) @binding(7) var<storage, read> order: array<u32>;

fn arrivals_at(place: vec2i) -> u32 {
    return inboxes[inbox_index(within(place))] >> 16u;
}

// The message at a position among those that have come, or 0.
fn arrival_at(place: vec2i, position: u32) -> u32 {
    if position >= arrivals_at(place) {
        return 0u;
    }
    var route = inboxes[inbox_index(within(place))] & ROUTE_BITS;
    if position != 0u {
        route = order[inboxes[second_index(within(place))] + position];
    }
    return message_by(place, route);
}

fn message_word(message: u32, word: u32) -> u32 {
    return select(0u, halfway[message + word], message != 0u);
}

// A bit for each of a site's sends that has come first.
fn wins_at(place: vec2i) -> u32 {
    var wins = 0u;
    for (var send = 0u; send < SENDS; send++) {
        let route = halfway[send_index(within(place), send)] & ROUTE_BITS;
        let goal = place + offset_of(max(route, 1u));
        if (route != 0u) & in_world(goal) {
            wins |= u32((inboxes[inbox_index(anywhere(goal))] & ROUTE_BITS) == route) << send;
        }
    }
    return wins;
}
