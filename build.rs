//! Names for the platforms that the code tells apart.

fn main() {
    cfg_aliases::cfg_aliases! {
        native: { not(target_family = "wasm") },
        window: { all(native, feature = "viewer") },
    }
}
