//! The model files that come with the program.

use super::{Goal, Target};

/// A heading in the gallery, and the models under it.
#[derive(Debug)]
pub struct Group {
    pub title: &'static str,
    pub models: &'static [LibraryModel],
}

/// A file in `models/`. It is compiled only once it is opened.
pub struct LibraryModel {
    pub name: &'static str,
    pub text: &'static str,
    /// A picture, which `scripts/thumbnails` makes.
    #[cfg(window)]
    pub thumbnail: &'static [u8],
    /// The side at which it keeps its pace on one core of a browser, if its own leaves too little to spare.
    #[cfg(window)]
    pub smaller_side: Option<u32>,
    pub targets: &'static [Target],
}

macro_rules! model {
    ($name:literal) => {
        LibraryModel {
            name: $name,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/models/", $name, ".wgsl")),
            #[cfg(window)]
            thumbnail: include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/presets/thumbnails/", $name, ".webp")),
            #[cfg(window)]
            smaller_side: None,
            targets: &[],
        }
    };
    ($name:literal, smaller $side:literal) => {
        LibraryModel {
            #[cfg(window)]
            smaller_side: Some($side),
            ..model!($name)
        }
    };
}

const fn target(side: u32, sites_per_second: f64) -> Target {
    Target { side, settings: "", goal: Goal::SitesPerSecond(sites_per_second) }
}

/// The one whose comments teach the language.
pub const FIRST_TO_COPY: &str = "forest-fire";

pub static LIBRARY: [Group; 4] = [
    Group {
        title: "Worlds that evolve",
        models: &[
            model!("clans"),
            model!("red-queen"),
            model!("finches"),
            LibraryModel { targets: &[target(4096, 8.4e9)], ..model!("open-competition", smaller 128) },
        ],
    },
    Group {
        title: "Cellular automata",
        models: &[
            model!("lenia"),
            model!("elementary"),
            LibraryModel { targets: &[target(16_384, 150e9)], ..model!("brain") },
            model!("generations"),
            model!("larger-than-life"),
            model!("wireworld"),
            model!("ant"),
        ],
    },
    Group {
        title: "Physics and chemistry",
        models: &[
            model!("ising"),
            model!("sand"),
            model!("sandpile"),
            LibraryModel { targets: &[target(16_384, 10e9)], ..model!("gray-scott") },
            model!("forest-fire"),
            model!("percolation"),
        ],
    },
    Group {
        title: "Games and crowds",
        models: &[
            model!("dilemma"),
            model!("rps", smaller 144),
            model!("schelling"),
            model!("ethnocentrism"),
            model!("moran"),
            model!("traffic"),
            model!("walkers"),
        ],
    },
];

impl std::fmt::Debug for LibraryModel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

impl Group {
    pub fn models_of(groups: &'static [Self]) -> impl Iterator<Item = &'static LibraryModel> {
        groups.iter().flat_map(|group| group.models)
    }
}

impl LibraryModel {
    /// The `//!` lines are a title, the rule, what to watch for, whose model it is, and then any annotations.
    fn heading(&self) -> impl DoubleEndedIterator<Item = &'static str> + use<> {
        self.text.lines().filter_map(|line| line.strip_prefix("//! ")).filter(|line| !line.starts_with('@'))
    }

    pub fn title(&self) -> &'static str {
        self.heading().next().unwrap_or_default()
    }

    pub fn what_to_watch(&self) -> &'static str {
        self.heading().nth_back(1).unwrap_or_default()
    }

    pub fn credit(&self) -> &'static str {
        self.heading().next_back().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_is_listed_and_says_what_to_watch_for_and_whose_it_is() {
        let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/models")).unwrap();
        assert_eq!(Group::models_of(&LIBRARY).count(), files.count());
        for model in Group::models_of(&LIBRARY) {
            assert!(model.what_to_watch().starts_with("Watch "), "{}", model.name);
            assert!(["After ", "Our own, after "].iter().any(|it| model.credit().starts_with(it)), "{}", model.name);
        }
    }
}
