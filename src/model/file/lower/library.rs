//! The functions that are written in WGSL for lowering to call: built-in ones, and the engine's own arithmetic.

use std::sync::LazyLock;

use crate::model::file::front::Unit;

/// It is a module of its own, so that its names never meet an author's.
pub static LIBRARY: LazyLock<Unit> = LazyLock::new(|| {
    let vectors = ["vec2f", "vec3f", "vec4f"].map(|name| include_str!("library/vectors.wgsl").replace("VECTOR", name));
    let rest = [
        include_str!("library/common.wgsl"),
        include_str!("library/transcendental.wgsl"),
        include_str!("library/engine.wgsl"),
    ];
    let source = rest.concat() + &vectors.concat();
    let module = naga::front::wgsl::parse_str(&source).unwrap_or_else(|it| panic!("{}", it.emit_to_string(&source)));
    let info = Unit::validate(&module).unwrap_or_else(|it| panic!("{}", it.emit_to_string(&source)));
    Unit::new(module, info)
});
