// What `settle` can ask about the post. Reads: halfway and inboxes (with halos), and order.

@group(0) @binding(7) var<storage, read> order: array<u32>;

fn arrivals_at(place: vec2i) -> u32 {
    return inboxes[inbox_index(within(place))] >> 16u;
}

// The route of the message at a position among those that have come, or 0.
fn arrival_at(place: vec2i, position: u32) -> u32 {
    let inbox = inboxes[inbox_index(within(place))];
    if (position != 0u) & (position < (inbox >> 16u)) {
        return order[inboxes[second_index(within(place))] + position];
    }
    return select(0u, inbox & ROUTE_BITS, position == 0u);
}

// After the words of its cell comes its sender's slot.
fn message_word(place: vec2i, route: u32, word: u32) -> u32 {
    if route == 0u {
        return 0u;
    }
    let of_slot = slot_index(sender_by(place, route), HALFWAY_WORDS);
    return halfway[select(message_by(place, route) + word, of_slot, word == CELL_WORDS)];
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
