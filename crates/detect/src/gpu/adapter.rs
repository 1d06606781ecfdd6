use std::fmt;

use crate::{Error, Result};

/// A GPU, or a program that stands in for one.
#[derive(Clone, Debug)]
pub struct Adapter {
    pub(super) raw: wgpu::Adapter,
    /// Its devices are polled through this.
    pub(super) instance: wgpu::Instance,
}

fn instance() -> wgpu::Instance {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = descriptor.backends.with_env();
    wgpu::Instance::new(descriptor)
}

impl Adapter {
    /// The best adapter. Natively, `WGPU_BACKEND` limits the search.
    pub async fn find() -> Result<Self> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let instance = instance();
        let raw = instance.request_adapter(&options).await.map_err(|_| Error::NoAdapter)?;
        Ok(Self { raw, instance })
    }

    /// Every adapter.
    #[cfg(not(target_arch = "wasm32"))]
    pub async fn all() -> Vec<Self> {
        let instance = instance();
        let all = instance.enumerate_adapters(wgpu::Backends::all()).await;
        all.into_iter().map(|raw| Self { raw, instance: instance.clone() }).collect()
    }

    /// Whether it runs on the CPU, so that its timings say nothing about a GPU.
    pub fn is_software(&self) -> bool {
        self.raw.get_info().device_type == wgpu::DeviceType::Cpu
    }
}

impl fmt::Display for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.raw.get_info().name;
        let kind = if self.is_software() { ", software adapter" } else { "" };
        write!(f, "{}{kind}", if name.is_empty() { "WebGPU" } else { &name })
    }
}
