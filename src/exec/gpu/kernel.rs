//! A compiled compute shader, whose buffers are bound by the names that its WGSL gives them.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::{Arc, PoisonError};

use wgpu::{BindGroup, Buffer, BufferBindingType};

use super::Gpu;
use crate::model::shader::Tick;
use crate::{Error, Result};

/// The uniform that moves along its buffer from one tick to the next.
const TICK_BINDING: u32 = 100;
/// Each shape of large world adds a few kernels, so a long-lived process must forget some.
const MOST_CACHED: usize = 256;

/// Shaders by their entry point and their source. Each has a lock of its own, which is held while it compiles.
pub type Kernels = HashMap<(&'static str, String), Arc<Mutex<Option<Arc<Kernel>>>>>;

pub struct Kernel {
    pub name: &'static str,
    pub pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
    bindings: Vec<(String, u32)>,
}

impl Gpu {
    /// Compiles the entry point `name` of `source`, once for each device.
    pub fn kernel(&self, name: &'static str, source: String) -> Result<Arc<Kernel>> {
        let mut kernels = self.kernels.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (name, source);
        if kernels.len() >= MOST_CACHED && !kernels.contains_key(&key) {
            kernels.clear();
        }
        let entry = Arc::clone(kernels.entry(key.clone()).or_default());
        drop(kernels);
        let mut compiled = entry.lock().unwrap_or_else(PoisonError::into_inner);
        match &*compiled {
            Some(kernel) => Ok(Arc::clone(kernel)),
            None => Ok(Arc::clone(compiled.insert(Arc::new(Kernel::compile(self, name, &key.1)?)))),
        }
    }
}

impl Kernel {
    fn compile(gpu: &Gpu, name: &'static str, source: &str) -> Result<Self> {
        let parsed = naga::front::wgsl::parse_str(source).map_err(|error| {
            Error::input(format!("the shader {name} does not compile: {}", error.emit_to_string(source)))
        })?;
        let (bindings, entries): (Vec<_>, Vec<_>) = parsed
            .global_variables
            .iter()
            .filter_map(|(_, global)| {
                let (name, binding) = (global.name.clone()?, global.binding.as_ref()?.binding);
                let entry = layout_entry(binding, global.space, binding == TICK_BINDING);
                Some(((name, binding), entry))
            })
            .unzip();

        let (device, label) = (&gpu.device, Some(name));
        gpu.scoped(|| {
            let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    label,
                    bind_group_layouts: &[Some(&layout)],
                    immediate_size: 0,
                })),
                module: &device.create_shader_module(wgpu::ShaderModuleDescriptor {
                    label,
                    source: wgpu::ShaderSource::Wgsl(source.into()),
                }),
                entry_point: label,
                // Some backends zero with a single thread. Our shaders clear what they need themselves.
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            });
            Self { name, pipeline, layout, bindings }
        })
    }

    pub fn binds(&self, name: &str) -> bool {
        self.bindings.iter().any(|(known, _)| known == name)
    }

    /// Binds each buffer that the shader declares to the one that `find` gives for its name.
    pub fn bind<'a>(&self, gpu: &Gpu, find: impl Fn(&str) -> Option<&'a Buffer>) -> Result<BindGroup> {
        let mut entries = Vec::new();
        for (name, binding) in &self.bindings {
            let buffer = find(name).ok_or_else(|| gpu.failure(&format!("has no `{name}` for {}", self.name)))?;
            let size = wgpu::BufferSize::new(size_of::<Tick>() as u64).filter(|_| *binding == TICK_BINDING);
            let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size });
            entries.push(wgpu::BindGroupEntry { binding: *binding, resource });
        }
        let descriptor = wgpu::BindGroupDescriptor { label: Some(self.name), layout: &self.layout, entries: &entries };
        gpu.scoped(|| gpu.device.create_bind_group(&descriptor))
    }
}

fn layout_entry(binding: u32, space: naga::AddressSpace, has_dynamic_offset: bool) -> wgpu::BindGroupLayoutEntry {
    let ty = match space {
        naga::AddressSpace::Storage { access } => {
            BufferBindingType::Storage { read_only: !access.contains(naga::StorageAccess::STORE) }
        }
        _ => BufferBindingType::Uniform,
    };
    wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None },
        count: None,
    }
}

/// A kernel with its buffers and its number of workgroups.
pub struct Dispatch {
    pub kernel: Arc<Kernel>,
    pub buffers: BindGroup,
    pub groups: [u32; 2],
}

impl Dispatch {
    /// All of a shader that does not look at the tick.
    pub fn encode(&self, pass: &mut wgpu::ComputePass<'_>) {
        self.encode_part(pass, 0, self.groups);
    }

    /// `slot` is a position in the buffer of [`Tick`]s, which says where these workgroups lie among all of them.
    pub fn encode_part(&self, pass: &mut wgpu::ComputePass<'_>, slot: u32, groups: [u32; 2]) {
        pass.set_pipeline(&self.kernel.pipeline);
        pass.set_bind_group(0, &self.buffers, &[slot * size_of::<Tick>() as u32]);
        pass.dispatch_workgroups(groups[0], groups[1], 1);
    }
}
