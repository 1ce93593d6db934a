// Part of a pass that visits each site: an event's `kill`.

fn alter(place: vec2i) {
    if strikes(place) {
        empty_site(place);
    }
}
