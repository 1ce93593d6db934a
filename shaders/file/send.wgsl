// What `tick` does besides writing its cell. Writes: its site's part of `halfway`; and the heads, by atomics.

fn open_post(strip: u32) {
    if strip == 0u {
        atomicStore(&heads.ordered, 0u);
    }
}

fn keep_slot(place: vec2i) {
    halfway[slot_index(within(place), HALFWAY_WORDS)] = slot_before(place);
}

// Writes all of a message but its cell.
fn open_message(place: vec2i, send: u32, priority: u32) -> u32 {
    let message = message_index(within(place), send);
    halfway[message + PRIORITY] = priority;
    return message;
}

// A message to another band is linked there, by file/post_halo.
fn post(place: vec2i, send: u32, route: u32) {
    var word = route;
    if route != 0u && is_own(place + offset_of(route)) {
        word = link(place + offset_of(route), route);
    }
    halfway[send_index(within(place), send)] = word;
}
