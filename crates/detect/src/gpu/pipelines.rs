use weldscope_shaders::STAGES;

use super::buffers::Buffers;

/// The compiled shaders.
#[derive(Debug)]
pub(super) struct Pipelines {
    /// All stages share it.
    pub layout: wgpu::BindGroupLayout,
    pub stages: [wgpu::ComputePipeline; STAGES.len()],
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        let layout = Buffers::layout(device);
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        });
        let stages = STAGES.map(|stage| {
            let (label, source) = (Some(stage.name), wgpu::ShaderSource::Wgsl(stage.source.into()));
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&pipeline_layout),
                module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
                entry_point: Some("main"),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        Self { layout, stages }
    }
}
