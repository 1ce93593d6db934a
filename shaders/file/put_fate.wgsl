// Notes the fate that `settle` or `start` gives. An individual that stays keeps its slot.

fn put_fate(place: vec2i, fate: u32) {
    let slot = slot_before(place);
    let is_kept = (fate == STAYS) & (slot != 0u);
    write_word(slot_index(within(place), SITE_WORDS), select(select(NEEDS_A_SLOT, slot, is_kept), 0u, fate == EMPTY));
    inboxes[second_index(within(place))] = select(fate, FOUNDED, (fate == STAYS) & !is_kept);
}
