//! Names for the platforms that the code tells apart.

fn main() {
    cfg_aliases::cfg_aliases! {
        native: { not(target_family = "wasm") },
        desktop: { all(native, feature = "viewer") },
        page: { all(not(native), feature = "web") },
        window: { any(desktop, page) },
    }
}
