// What the statistics add up, as in src/models/foragers/looks.rs.

fn count(record: Record) {
    let plot = unpack(record);
    tally(POPULATION, u32(plot.agent == ALIVE));
    tally(CORPSES, u32(plot.agent == DEAD));
    tally(FOOD, plot.food);
    tally(PHYSICAL, plot.physical);
    tally(MENTAL, plot.mental);
}
