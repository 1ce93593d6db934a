//! The render pass: draws painted texels to a texture or a window.

use std::sync::{Arc, Weak};

use super::{Camera, FrameSize, Picture};
use crate::Result;
use crate::exec::gpu::{BufferPool, Gpu, PooledBuffer};
use crate::exec::{Canvas, Texels};
use crate::model::shader::{Declarations, shared_struct, wgsl};
use crate::sim::Simulation;
use crate::world::{Rect, Rgb, Shading};

shared_struct! {
    struct Layer {
        /// The position, in texels, of the target's corner.
        origin: [f32; 2],
        /// Where the world ends, in texels.
        extent: [f32; 2],
        texels: [u32; 2],
        texels_per_pixel: f32,
        /// The side, in texels, of the square that a pixel averages.
        footprint: f32,
        grid_opacity: f32,
        arrow_opacity: f32,
        /// In pixels.
        line_width: f32,
        unused: u32,
    }
}

/// Each has a pipeline of its own.
#[derive(Clone, Copy)]
enum Distance {
    /// A pixel meets up to three texels across.
    Far,
    Near,
    /// With grid lines, arrows and discs.
    Close,
}

impl Layer {
    fn distance(&self) -> Distance {
        match self {
            _ if self.grid_opacity > 0.0 => Distance::Close,
            _ if self.footprint > 1.0 => Distance::Far,
            _ => Distance::Near,
        }
    }
}

fn declarations(distance: Distance, is_srgb: bool) -> Declarations {
    let distances = [("DISTANCE", distance), ("FAR", Distance::Far), ("CLOSE", Distance::Close)];
    let constants =
        distances.map(|(name, it)| (name, it as u32)).into_iter().chain([("TARGET_IS_SRGB", is_srgb.into())]);
    Declarations { constants: constants.collect(), structs: vec![Layer::shared()] }
}

fn source(declarations: &Declarations, has_storage: bool) -> String {
    let texels = if has_storage { wgsl!("common/texels_in_buffer") } else { wgsl!("common/texels_in_texture") };
    declarations.wgsl() + texels + wgsl!("common/present")
}

/// A canvas's texels, where the render pass can read them.
#[derive(Clone)]
enum Uploaded {
    Buffer(PooledBuffer),
    Texture(wgpu::TextureView),
}

/// One layer, ready for a render pass.
pub struct Drawing {
    pipeline: wgpu::RenderPipeline,
    buffers: wgpu::BindGroup,
    camera: Camera,
    _texels: Uploaded,
    _uniform: PooledBuffer,
}

impl Drawing {
    /// `target` is the size of what the pass draws to.
    pub fn encode(&self, pass: &mut wgpu::RenderPass<'_>, target: [u32; 2]) {
        let Camera { corner, extent, .. } = self.camera;
        let [(x, width), (y, height)] = [0, 1].map(|axis| {
            let start = (corner[axis].round() as u32).min(target[axis]);
            (start, ((corner[axis] + extent[axis]).round() as u32).clamp(start, target[axis]) - start)
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_scissor_rect(x, y, width, height);
        pass.set_bind_group(0, &self.buffers, &[]);
        pass.draw(0..3, 0..1);
    }
}

pub struct Presenter {
    gpu: Gpu,
    buffer_pool: BufferPool,
    /// Canvases that the host painted, for as long as they live.
    uploads: Vec<(Weak<Canvas>, Uploaded)>,
    pipelines: [wgpu::RenderPipeline; 3],
    format: wgpu::TextureFormat,
}

impl Presenter {
    /// The shader with the most in it, for each way of holding texels.
    #[cfg(test)]
    pub fn sources() -> [(String, Declarations); 2] {
        [true, false].map(|has_storage| {
            let declarations = declarations(Distance::Close, true);
            (source(&declarations, has_storage), declarations)
        })
    }

    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Result<Self> {
        let pipeline = |distance| {
            let source = source(&declarations(distance, format.is_srgb()), gpu.computes());
            let source = wgpu::ShaderSource::Wgsl(source.into());
            let module =
                &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("present"), source });
            let compilation_options = wgpu::PipelineCompilationOptions::default;
            gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("present"),
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: None,
                    compilation_options: compilation_options(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: None,
                    compilation_options: compilation_options(),
                    targets: &[Some(format.into())],
                }),
                primitive: wgpu::PrimitiveState::default(),
                depth_stencil: None,
                multisample: wgpu::MultisampleState::default(),
                multiview_mask: None,
                cache: None,
            })
        };
        let pipelines = gpu.scoped(|| [Distance::Far, Distance::Near, Distance::Close].map(pipeline))?;
        Ok(Self { gpu: gpu.clone(), buffer_pool: BufferPool::new(gpu), uploads: Vec::new(), pipelines, format })
    }

    fn texture(
        &self,
        size: [u32; 2],
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> Result<wgpu::Texture> {
        self.gpu.scoped(|| {
            self.gpu.device.create_texture(&wgpu::TextureDescriptor {
                label: Some("frame"),
                size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage,
                view_formats: &[],
            })
        })
    }

    /// A texture to draw to with no window.
    pub fn offscreen(&self, size: [u32; 2]) -> Result<wgpu::Texture> {
        self.texture(size, self.format, wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC)
    }

    /// Texels that were painted on this device stay where they are.
    fn upload(&mut self, canvas: &Arc<Canvas>) -> Result<Uploaded> {
        self.uploads.retain(|(painted, _)| painted.strong_count() > 0);
        let known = self.uploads.iter().find(|(painted, _)| painted.as_ptr() == Arc::as_ptr(canvas));
        let bytes = match (&canvas.texels, known) {
            (Texels::Device(_, buffer), _) => return Ok(Uploaded::Buffer(Arc::clone(buffer))),
            (_, Some((_, uploaded))) => return Ok(uploaded.clone()),
            (Texels::Host(texels), None) => bytemuck::cast_slice(texels),
        };
        let uploaded = if self.gpu.computes() {
            Uploaded::Buffer(self.buffer_pool.holding("the picture", bytes)?)
        } else {
            let Rect { width, height, .. } = canvas.view.blocks;
            let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
            let texture = self.texture([width, height], wgpu::TextureFormat::R32Uint, usage)?;
            let layout =
                wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * width), rows_per_image: None };
            #[expect(clippy::disallowed_methods, reason = "a browser does its own staging")]
            self.gpu.queue.write_texture(texture.as_image_copy(), bytes, layout, texture.size());
            Uploaded::Texture(texture.create_view(&wgpu::TextureViewDescriptor::default()))
        };
        self.uploads.push((Arc::downgrade(canvas), uploaded.clone()));
        Ok(uploaded)
    }

    pub fn begin_pass<'a>(
        encoder: &'a mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
        load: wgpu::LoadOp<wgpu::Color>,
    ) -> wgpu::RenderPass<'a> {
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &target.create_view(&wgpu::TextureViewDescriptor::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        })
    }

    /// A canvas as its camera sees it.
    pub fn prepare(&mut self, canvas: &Arc<Canvas>, camera: Camera) -> Result<Drawing> {
        let (texels, layer) = (self.upload(canvas)?, Self::layer(canvas, &camera));
        let uniform = self.buffer_pool.uniform("layer", &layer)?;
        let resource = match &texels {
            Uploaded::Buffer(buffer) => buffer.as_entire_binding(),
            Uploaded::Texture(view) => wgpu::BindingResource::TextureView(view),
        };
        let (pipeline, entry) = (self.pipelines[layer.distance() as usize].clone(), |binding, resource| {
            wgpu::BindGroupEntry { binding, resource }
        });
        let buffers = self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[entry(0, uniform.as_entire_binding()), entry(1, resource)],
        });
        Ok(Drawing { pipeline, buffers, camera, _texels: texels, _uniform: uniform })
    }

    /// Clears `target` and draws each canvas, later ones on top.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
        layers: &[(&Arc<Canvas>, Camera)],
    ) -> Result<()> {
        let decode = |channel: u8| (f64::from(channel) / 255.0).powf(if self.format.is_srgb() { 2.2 } else { 1.0 });
        let [r, g, b] = Rgb::OUTSIDE.0.map(decode);
        // All at once, so that no two layers borrow the same buffer.
        let drawings: Vec<_> =
            layers.iter().map(|(canvas, camera)| self.prepare(canvas, *camera)).collect::<Result<_>>()?;
        let mut pass = Self::begin_pass(encoder, target, wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 }));
        drawings.iter().for_each(|drawing| drawing.encode(&mut pass, [target.width(), target.height()]));
        Ok(())
    }

    /// What `camera` sees of the world, with grid lines and arrows as on a screen. The format must be RGBA.
    pub fn capture(&mut self, world: &mut Simulation, shading: &Shading, camera: Camera) -> Result<Picture> {
        let camera = Camera { corner: [0.0; 2], extent: camera.extent.map(|side| side.round().max(1.0)), ..camera };
        let [width, height] = camera.extent.map(|side| side as u32);
        let canvas = world.paint(camera.view(world.scenario().size()), shading)?;
        // Reading back from WebGL would need a wait that the page may not be able to make.
        if !self.gpu.computes() {
            return Picture::resampled(canvas, FrameSize { width, height });
        }
        let (canvas, target, mut encoder) = (Arc::new(canvas), self.offscreen([width, height])?, self.gpu.encoder());
        self.draw(&mut encoder, &target, &[(&canvas, camera)])?;

        let row_bytes = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let mut rows = vec![0; row_bytes as usize * height as usize];
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::COPY_SRC;
        let buffer = self.gpu.buffer("capture", rows.len() as u64, usage)?;
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
        encoder.copy_texture_to_buffer(
            target.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            target.size(),
        );
        self.gpu.download(encoder, &buffer, &mut rows)?;
        let pixels = rows.chunks(row_bytes as usize).flat_map(|row| row.chunks(4).take(width as usize));
        let rgb = pixels.flat_map(|pixel| &pixel[..3]).copied().collect();
        Ok(Picture { size: FrameSize { width, height }, sites: camera.sites(canvas.world, 0.0), rgb })
    }

    /// Works in 64 bits and relative to the canvas, as 32 could not place a pixel a million sites from the corner.
    fn layer(canvas: &Canvas, camera: &Camera) -> Layer {
        let (view, sites) = (canvas.view, canvas.view.sites(canvas.world));
        let block = f64::from(view.block);
        let texels_per_pixel = 1.0 / (camera.zoom * block);
        let [x, y] = camera.world_point([0.0, 0.0]);
        let details = if view.block == 1 { 1.0 } else { 0.0 };
        Layer {
            origin: [x - f64::from(sites.x), y - f64::from(sites.y)].map(|sites| (sites / block) as f32),
            extent: [sites.width, sites.height].map(|sites| (f64::from(sites) / block) as f32),
            texels: [view.blocks.width, view.blocks.height],
            texels_per_pixel: texels_per_pixel as f32,
            // Single sites keep sharp edges; means of many blend into one another.
            footprint: texels_per_pixel.clamp(1.0 - details, 2.0) as f32,
            grid_opacity: (details * camera.opacity(Camera::GRID_FADE)) as f32,
            arrow_opacity: camera.opacity(Camera::ARROW_FADE) as f32,
            line_width: camera.density as f32,
            unused: 0,
        }
    }
}
