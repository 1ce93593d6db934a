//! A checked module of naga's, and the sizes of its types in words.

use naga::common::wgsl::TypeContext;
use naga::valid::{Capabilities, ModuleInfo, ValidationError, ValidationFlags, Validator};
use naga::{ArraySize, Function, Handle, Module, Scalar, Type, TypeInner, VectorSize, WithSpan};

pub struct Unit {
    pub module: Module,
    pub info: ModuleInfo,
    /// By type. A value's words have no gaps between them, and a `bool` takes one.
    words: Vec<u32>,
}

impl Unit {
    pub fn validate(module: &Module) -> Result<ModuleInfo, Box<WithSpan<ValidationError>>> {
        Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(module).map_err(Into::into)
    }

    pub fn new(module: Module, info: ModuleInfo) -> Self {
        let mut this = Self { module, info, words: Vec::new() };
        // A type comes after those that it is made of.
        for (_, next) in this.module.types.iter() {
            let words = this.words_of(&next.inner);
            this.words.push(words);
        }
        this
    }

    pub fn words(&self, of: Handle<Type>) -> u32 {
        self.words[of.index()]
    }

    pub fn words_of(&self, inner: &TypeInner) -> u32 {
        match inner {
            TypeInner::Struct { members, .. } => {
                members.iter().fold(0, |words, member| words.saturating_add(self.words(member.ty)))
            }
            other => self.elements(other).map_or(1, |(count, each)| count.saturating_mul(each)),
        }
    }

    /// How many elements a vector, a matrix or an array has, and the words of each.
    pub fn elements(&self, inner: &TypeInner) -> Option<(u32, u32)> {
        match *inner {
            TypeInner::Vector { size, .. } | TypeInner::ValuePointer { size: Some(size), .. } => Some((size.into(), 1)),
            TypeInner::Matrix { columns, rows, .. } => Some((columns.into(), rows.into())),
            TypeInner::Array { base, size: ArraySize::Constant(length), .. } => Some((length.get(), self.words(base))),
            _ => None,
        }
    }

    pub fn inner(&self, of: Handle<Type>) -> &TypeInner {
        &self.module.types[of].inner
    }

    /// As WGSL spells it.
    pub fn type_name(&self, of: Handle<Type>) -> String {
        self.module.to_ctx().type_to_string(of)
    }

    pub fn is_color(&self, of: Handle<Type>) -> bool {
        *self.inner(of) == TypeInner::Vector { size: VectorSize::Tri, scalar: Scalar::F32 }
    }

    pub fn cell(&self) -> Option<Handle<Type>> {
        self.module.types.iter().find(|(_, it)| it.name.as_deref() == Some("Cell")).map(|(handle, _)| handle)
    }

    pub fn function(&self, name: &str) -> Option<(Handle<Function>, &Function)> {
        self.module.functions.iter().find(|(_, function)| function.name.as_deref() == Some(name))
    }
}
