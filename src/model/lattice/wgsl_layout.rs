//! Whether a lattice's `Record` and `Rules` are laid out in WGSL as they are in Rust.

use naga::proc::Layouter;
use naga::{Module, StructMember, TypeInner};

use super::Lattice;
use crate::error::refuse;
use crate::{Error, Result};

/// A type as a shader has it.
struct WgslLayout {
    bytes: usize,
    members: Vec<StructMember>,
    end_of_members: usize,
}

/// `name` is also that of a variable of this type, since an alias leaves no type of its own.
fn layout_of(module: &Module, name: &str) -> Option<WgslLayout> {
    let mut layouter = Layouter::default();
    layouter.update(module.to_ctx()).ok()?;
    let (_, variable) = module.global_variables.iter().find(|(_, it)| it.name.as_deref() == Some(name))?;
    let bytes = layouter[variable.ty].size;
    let members = if let TypeInner::Struct { members, .. } = &module.types[variable.ty].inner {
        members.clone()
    } else {
        Vec::new()
    };
    let end = members.last().map_or(bytes, |last| last.offset + layouter[last.ty].size);
    Some(WgslLayout { bytes: bytes as usize, members, end_of_members: end as usize })
}

/// Rust does not list a struct's members, so this compares sizes, and the offsets of the record's fields.
pub fn check<M: Lattice>() -> Result<()> {
    const VARIABLES: &str = "\nvar<private> a_record: Record; var<private> the_rules: Rules;";
    let source = super::program::shader::<M>("", const { &[M::WGSL.types, VARIABLES] }).source(None);
    let module = naga::front::wgsl::parse_str(&source)
        .map_err(|error| Error::input(format!("its WGSL types do not compile: {}", error.emit_to_string(&source))))?;
    let (Some(record), Some(rules)) = (layout_of(&module, "a_record"), layout_of(&module, "the_rules")) else {
        refuse!("its WGSL types have no size")
    };
    let advice = "WGSL aligns a vec2u to 8 bytes, and a vec3u or a vec4u to 16";
    if record.bytes != size_of::<M::Record>() {
        refuse!("its Record has {} bytes in Rust and {} in WGSL. {advice}", size_of::<M::Record>(), record.bytes);
    }
    if rules.end_of_members > size_of::<M::Rules>() {
        refuse!(
            "its Rules have {} bytes in Rust and {} in WGSL. {advice}",
            size_of::<M::Rules>(),
            rules.end_of_members
        );
    }
    for field in M::ABOUT.fields {
        let member = record.members.iter().find(|member| member.name.as_deref() == Some(field.name));
        // Fields of under 4 bytes share a member, which may have the name of any of them.
        if let Some(member) = member.filter(|member| field.bytes == 4 && member.offset as usize != field.offset) {
            refuse!(
                "the field {} of its Record is at byte {} in Rust and {} in WGSL",
                field.name,
                field.offset,
                member.offset
            );
        }
    }
    Ok(())
}
