// An agent is round, so that it cannot be taken for food.

fn arrows_of(record: Record) -> u32 {
    return select(TOKEN, 0u, unpack(record).agent == 0u || painting.mode == FOOD_ALONE);
}
