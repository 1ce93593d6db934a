// Where messages lie in `halfway`. After its cells and any slots, a row has a word of each site for each send, and
// then each site's messages. So a tick writes little but the messages that are sent.
//
// A send's word has its route, as `Route` in src/model/file/needs.rs, or 0. Above that is the route of the message
// that came to the same site before it, or 0. A route and the site that it leads to say where a message lies, so the
// messages to a site are a linked list.
//
// A message is a cell and its priority. At its target it is known by its route.

const SIDE: u32 = 2u * REACH + 1u;
const MESSAGE_WORDS: u32 = CELL_WORDS + 1u;
const PRIORITY: u32 = CELL_WORDS;
const ROUTE_BITS: u32 = 0xFFFFu;
// Marks the slot of a sender in another band, which could otherwise be 0.
const IS_STAGED: u32 = 1u << 31u;

fn offset_of(route: u32) -> vec2i {
    let position = (route - 1u) / SENDS;
    return vec2i(vec2u(position % SIDE, position / SIDE)) - i32(REACH);
}

// Its position among its sender's sends.
fn send_of(route: u32) -> u32 {
    return (route - 1u) % SENDS;
}

fn send_index(at: vec2u, send: u32) -> u32 {
    return (at.y * HALFWAY_WORDS + SITE_WORDS + send) * world_width() + at.x;
}

fn message_index(at: vec2u, send: u32) -> u32 {
    return (at.y * HALFWAY_WORDS + SITE_WORDS + SENDS) * world_width() + (at.x * SENDS + send) * MESSAGE_WORDS;
}

// The site from which a route has come to a place.
fn sender_by(place: vec2i, route: u32) -> vec2u {
    return anywhere(place - offset_of(route));
}

fn message_by(place: vec2i, route: u32) -> u32 {
    return message_index(sender_by(place, route), send_of(route));
}

// Whether a place that is within reach is one of this band's sites, perhaps after going round the torus.
fn is_own(place: vec2i) -> bool {
    return in_world(place) & owns_row(place.y);
}

// The slot that stands in for a place at the band's edge or in its halo, as `Extent::Pool` in
// src/model/layout.rs has them.
fn staged_slot(place: vec2i) -> u32 {
    let is_northern = place.y < i32(min(HALO, band.rows));
    return (u32(place.y) + select(3u * HALO - band.rows, HALO, is_northern)) * world_width() + u32(place.x);
}
