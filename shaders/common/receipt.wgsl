// Ends every compute pass, so that the host can tell that the device got that far. Writes: the count of receipts.

@group(0) @binding(0) var<storage, read_write> receipts: u32;

@compute @workgroup_size(1)
fn receipt() {
    receipts += 1u;
}
