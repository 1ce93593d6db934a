//! What the foragers add to the window.

use crate::viewer::{ModelPanels, thumbnails};

pub static PANELS: ModelPanels = ModelPanels {
    story: &[
        "The squares are a field of food, from bare purple to rich yellow. The discs are agents, which walk, eat what \
         they stand on, and split when they have done well.",
        "An agent fades from white to red as its health fails, and is black once it has died. Food grows back, so their \
         numbers rise and fall with it.",
    ],
    thumbnails: thumbnails!("foragers", "booms"),
    ..ModelPanels::NONE
};
