// Ends every compute pass, so that the host can tell that the device got that far. Writes: the last of the totals.

@compute @workgroup_size(1)
fn receipt() {
    atomicAdd(&totals[2u * (TALLIES - 1u)], 1u);
}
