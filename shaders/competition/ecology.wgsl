// For passes that need to know what a cell will do: the costs on each kind of ground, and any neutral control.

@group(0) @binding(4) var<storage, read> ecology: Costs;

// A control's rules have thresholds, so they are never 0.
fn acting_rule(own: u32, neighbourhood: u32) -> u32 {
    if ecology.neutral[0].x == 0u {
        return own;
    }
    return (ecology.neutral[neighbourhood / 8u][neighbourhood / 2u % 4u] >> (neighbourhood % 2u * 16u)) & 0xFFFFu;
}
