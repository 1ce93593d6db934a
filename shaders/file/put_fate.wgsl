// Notes the fate that `settle` or `start` gives. An individual that stays keeps its slot.

fn put_fate(place: vec2i, fate: u32) {
    let slot = slot_before(place);
    let is_taken_in = (fate != EMPTY) & (fate != STAYS);
    write_word(slot_index(within(place), SITE_WORDS), select(slot * u32(fate == STAYS), NEEDS_A_SLOT, is_taken_in));
    let word = select(fate, FOUNDED, (fate == STAYS) & (slot == 0u));
    inboxes[second_index(within(place))] = word | select(0u, HAS_GONE, (fate != STAYS) & (slot != 0u));
}
