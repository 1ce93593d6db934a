//! The variants in which a tick's shaders are compiled.

use super::Gpu;
use crate::model::Shader;
use crate::model::shader::wgsl;
use crate::world::{Grid, Size};

/// Smaller worlds share general kernels, since compiling would cost them more than it saves.
const SPECIALISE_FROM_SITES: u64 = 1 << 16;

/// A driver sees each variant as another program, and may miscompile one but not the others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ShaderVariant {
    /// For a world of any shape.
    General,
    /// With the world's shape compiled in.
    Specialised,
    /// For all worlds of a batch at once.
    Stacked,
}

impl ShaderVariant {
    pub const ALL: [Self; 3] = [Self::General, Self::Specialised, Self::Stacked];

    /// All the text that a shader of this variant is made from.
    pub fn ingredients(self, shader: Shader, grid: Grid) -> String {
        shader.source((self != Self::General).then_some(grid))
            + if self == Self::Stacked { wgsl!("common/instance") } else { "" }
    }
}

impl Gpu {
    /// The variant that a world of this size gets on this clone.
    pub fn variant(&self, size: Size) -> ShaderVariant {
        let by_size =
            if size.area() >= SPECIALISE_FROM_SITES { ShaderVariant::Specialised } else { ShaderVariant::General };
        if self.batch.is_some() { ShaderVariant::Stacked } else { self.forced_variant.unwrap_or(by_size) }
    }
}
