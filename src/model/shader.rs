//! Shaders are WGSL files joined end to end, after constants and structs generated from Rust.

use std::fmt::Write;

use super::Stream;
use crate::world::{DigestSum, Edges, Grid, Size};

/// A Rust type with a WGSL twin.
pub trait Twin {
    fn wgsl_name() -> String;
}

macro_rules! twins {
    ($($rust:ty => $wgsl:literal),*) => {
        $(impl Twin for $rust {
            fn wgsl_name() -> String {
                $wgsl.to_owned()
            }
        })*
    };
}
twins!(u32 => "u32", f32 => "f32", [u32; 2] => "vec2u", [f32; 2] => "vec2f", [u32; 4] => "vec4u", [f32; 4] => "vec4f");

impl<const N: usize> Twin for [[u32; 4]; N] {
    fn wgsl_name() -> String {
        format!("array<vec4u, {N}>")
    }
}

/// A struct that both Rust and shaders use, as Rust lays it out.
pub struct SharedStruct {
    pub name: &'static str,
    #[cfg(test)]
    pub bytes: usize,
    pub members: Vec<SharedMember>,
}

pub struct SharedMember {
    pub name: &'static str,
    pub wgsl_type: String,
    #[cfg(test)]
    pub offset: usize,
}

/// Defines a struct, and `shared()`, which describes it so that its WGSL twin can be generated and checked.
macro_rules! shared_struct {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident {
        $($(#[$member_meta:meta])* $member_visibility:vis $member:ident: $type:ty,)*
    }) => {
        $(#[$meta])*
        #[repr(C)]
        #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        $visibility struct $name {
            $($(#[$member_meta])* $member_visibility $member: $type,)*
        }

        impl $crate::model::shader::Twin for $name {
            fn wgsl_name() -> String {
                stringify!($name).to_owned()
            }
        }

        impl $name {
            pub(crate) fn shared() -> $crate::model::shader::SharedStruct {
                $crate::model::shader::SharedStruct {
                    name: stringify!($name),
                    #[cfg(test)]
                    bytes: size_of::<Self>(),
                    members: vec![$($crate::model::shader::SharedMember {
                        name: stringify!($member),
                        wgsl_type: <$type as $crate::model::shader::Twin>::wgsl_name(),
                        #[cfg(test)]
                        offset: std::mem::offset_of!(Self, $member),
                    },)*],
                }
            }
        }
    };
}
pub(crate) use shared_struct;

/// The text of a file under `shaders/`, embedded in the program.
macro_rules! wgsl {
    ($path:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $path, ".wgsl"))
    };
}
pub(crate) use wgsl;

/// What a shader takes from Rust.
#[derive(Default)]
pub struct Declarations {
    pub constants: Vec<(&'static str, u32)>,
    pub structs: Vec<SharedStruct>,
}

impl Declarations {
    /// Adds the model's rows of halo, and a constant for each stream with the position of its key in [`Tick`].
    pub fn of_model(mut self, streams: &[(&'static str, Stream)], halo: u32) -> Self {
        self.constants.push(("HALO", halo));
        self.constants.extend(streams.iter().map(|(name, _)| *name).zip(0..));
        self
    }

    pub fn wgsl(&self) -> String {
        let mut source = String::new();
        for (name, value) in &self.constants {
            let _ = writeln!(source, "const {name}: u32 = {value}u;");
        }
        for shared in &self.structs {
            let members: Vec<_> = shared.members.iter().map(|it| format!("{}: {}", it.name, it.wgsl_type)).collect();
            let _ = writeln!(source, "struct {} {{ {} }}", shared.name, members.join(", "));
        }
        source
    }
}

/// Threads in a workgroup: the most that every device allows.
pub const THREADS: u32 = 256;
/// Sites along the side of the square that one workgroup visits.
pub const TILE: u32 = 32;
/// How many 64-bit totals a pass can add to.
pub const TALLIES: usize = 48;
/// How many streams' keys [`Tick`] has room for.
pub const STREAMS: usize = 30;
/// Unless streams need it, this element of [`Tick::keys`] holds the seed and the tick, from which any key follows.
pub const MOMENT: usize = STREAMS / 2 - 1;

shared_struct! {
    /// Where a band lies in its world.
    pub struct Band {
        pub width: u32,
        pub height: u32,
        pub torus: u32,
        pub index: u32,
        pub first_row: u32,
        pub rows: u32,
    }
}

shared_struct! {
    /// What changes from tick to tick. Its size is the alignment that uniform offsets need.
    pub struct Tick {
        /// Two streams' keys to an element.
        pub keys: [[u32; 4]; STREAMS / 2],
        /// How many of the stride's ticks, from its last, have their events counted.
        pub counts_events: u32,
        /// The low bits of the tick's number.
        pub number: u32,
        /// Where this dispatch begins among the workgroups of its pass, which may have been cut into several.
        pub first_group: [u32; 2],
    }
}

shared_struct! {
    /// The rectangle of sites that is being read or written.
    pub struct Transfer {
        pub corner: [u32; 2],
        pub size: [u32; 2],
    }
}

shared_struct! {
    /// A [`View`](crate::world::View), and what its colours mean.
    pub struct Painting {
        pub first_block: [u32; 2],
        pub blocks: [u32; 2],
        pub block: u32,
        pub stride: u32,
        pub arrows: u32,
        pub mode: u32,
        pub low: u32,
        pub high: u32,
        pub second_high: u32,
        /// The first row that any band on this device has.
        pub first_row: u32,
        pub solid: u32,
        /// The position in the palette at which the highlight's words begin, or 0 if there is no highlight.
        pub highlight: u32,
        pub unused: [u32; 2],
    }
}

/// Writes the parts of shaders that are made as the program runs.
pub trait Generator: Sync {
    /// `part` tells apart shaders that have the same entry point.
    fn source(&self, entry: &str, part: usize) -> String;
}

/// One compute pass of a model. Its entry point has its name.
#[derive(Clone, Copy)]
pub struct Shader {
    pub name: &'static str,
    /// The model's constants and structs, through [`Declarations::of_model`].
    pub declarations: fn() -> Declarations,
    /// Files to join, besides the hash and the grid, which every shader has.
    pub files: &'static [&'static str],
    /// What writes any further text, and the part to ask it for.
    pub generated: Option<(&'static dyn Generator, usize)>,
}

/// Two that are equal have the same source. The reverse nearly always holds.
impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        let has_same_files = std::ptr::eq(self.files, other.files) || self.files == other.files;
        let generated = |it: &Self| it.generated.map(|(generator, part)| (std::ptr::from_ref(generator).addr(), part));
        let has_same_declarations = std::ptr::fn_addr_eq(self.declarations, other.declarations);
        self.name == other.name && has_same_declarations && has_same_files && generated(self) == generated(other)
    }
}

impl Shader {
    pub const fn new(name: &'static str, declarations: fn() -> Declarations, files: &'static [&'static str]) -> Self {
        Self { name, declarations, files, generated: None }
    }

    pub const fn of_no_model(name: &'static str, files: &'static [&'static str]) -> Self {
        Self::new(name, || Declarations { constants: vec![("HALO", 0)], structs: Vec::new() }, files)
    }

    /// With `fixed`, the world's shape is compiled in, and otherwise it is read from a uniform.
    pub fn all_declarations(&self, fixed: Option<Grid>) -> Declarations {
        let mut all = (self.declarations)();
        all.constants.extend([
            ("FIXED_WIDTH", fixed.map_or(0, |grid| grid.size.width())),
            ("FIXED_HEIGHT", fixed.map_or(0, |grid| grid.size.height())),
            ("FIXED_TORUS", fixed.is_some_and(|grid| grid.edges == Edges::Torus).into()),
            ("SHORTEST_SIDE", Size::MIN_SIDE),
            ("THREADS", THREADS),
            ("TILE", TILE),
            ("TALLIES", TALLIES as u32),
            ("DIGEST_MULTIPLIER_A", DigestSum::MULTIPLIERS[0]),
            ("DIGEST_MULTIPLIER_B", DigestSum::MULTIPLIERS[1]),
        ]);
        all.structs.extend([Band::shared(), Tick::shared(), Transfer::shared(), Painting::shared()]);
        all
    }

    pub fn source(&self, fixed: Option<Grid>) -> String {
        let generated = self.generated.map(|(generator, part)| generator.source(self.name, part)).unwrap_or_default();
        let common = self.all_declarations(fixed).wgsl() + wgsl!("common/hash") + wgsl!("common/grid");
        common + &self.files.concat() + &generated
    }
}
