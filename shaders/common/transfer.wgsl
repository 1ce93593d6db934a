// For passes that read or write a rectangle, with a thread and a record for each of its sites.

@group(0) @binding(103) var<uniform> transfer: Transfer;

// The place of a record. It is not `in_band` where the record is another band's, or past the last.
fn place_of_record(record: u32) -> vec2i {
    let within = vec2u(record % transfer.size.x, record / transfer.size.x);
    if within.y >= transfer.size.y {
        return vec2i(-1);
    }
    return vec2i(transfer.corner + within) - vec2i(0, i32(band.first_row));
}
