// Joins what a model file's routine gives for each site: sums for the census, or maxima for a field's range.
//
// Reads: sites (with halo). Writes: the totals, by atomics.

fn put(place: vec2i, total: u32, value: u32) {
    if TAKES_GREATEST {
        tally_greatest(total, value);
    } else {
        tally(total, value);
    }
}

fn visit_strip(strip: u32, thread: u32) {
    open_tally(thread);
    visit_sites(strip);
    close_tally(thread);
}
