//! A square torus that one plain shader advances, with none of cellarium's engine.

use wgpu::util::{BufferInitDescriptor, DeviceExt, DownloadBuffer};

/// What each shader follows. It supplies `Cell` and `next_cell`.
const FRAME: &str = "
    @group(0) @binding(0) var<storage, read> before: array<Cell>;
    @group(0) @binding(1) var<storage, read_write> after: array<Cell>;

    fn cell_at(site: vec2u, dx: i32, dy: i32) -> Cell {
        let other = (site + bitcast<vec2u>(vec2(dx, dy))) & vec2(SIDE - 1u);
        return before[other.y * SIDE + other.x];
    }

    @compute @workgroup_size(32, 8)
    fn tick(@builtin(global_invocation_id) site: vec3u) {
        after[site.y * SIDE + site.x] = next_cell(site.xy);
    }";

pub struct HandWritten {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::ComputePipeline,
    /// From the first buffer to the second, and back.
    bindings: [wgpu::BindGroup; 2],
    first: wgpu::Buffer,
    side: u32,
}

impl HandWritten {
    /// `side` must be a power of two.
    pub fn new(shader: &str, side: u32, words: &[u32]) -> Self {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let fastest = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&fastest)).unwrap();
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
        let source = wgpu::ShaderSource::Wgsl(format!("const SIDE = {side}u;{FRAME}{shader}").into());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
        let contents = BufferInitDescriptor { label: None, contents: bytemuck::cast_slice(words), usage };
        let [first, second] = [(); 2].map(|()| device.create_buffer_init(&contents));
        let bindings = [[&first, &second], [&second, &first]].map(|buffers| {
            let entry =
                |binding| wgpu::BindGroupEntry { binding, resource: buffers[binding as usize].as_entire_binding() };
            let (layout, entries) = (&pipeline.get_bind_group_layout(0), &[0, 1].map(entry));
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
        });
        Self { device, queue, pipeline, bindings, first, side }
    }

    /// `ticks` must be even.
    pub fn advance(&self, ticks: u64) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        for bindings in self.bindings.iter().cycle().take(ticks as usize) {
            pass.set_bind_group(0, bindings, &[]);
            pass.dispatch_workgroups(self.side / 32, self.side / 8, 1);
        }
        drop(pass);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    }

    pub fn words(&self) -> Vec<u32> {
        let (sender, receiver) = std::sync::mpsc::channel();
        DownloadBuffer::read_buffer(&self.device, &self.queue, &self.first.slice(..), move |bytes| {
            sender.send(bytemuck::pod_collect_to_vec(&bytes.unwrap())).unwrap();
        });
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        receiver.recv().unwrap()
    }
}
