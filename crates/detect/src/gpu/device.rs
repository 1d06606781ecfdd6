//! An open device, and how its failures become errors.

use std::sync::{Arc, OnceLock};

use futures_channel::oneshot;

use super::adapter::Adapter;
use crate::{Error, Result};

pub(super) fn failed(cause: impl ToString) -> Error {
    Error::Gpu(cause.to_string())
}

/// A buffer's mapping, which completes once the device has done with the buffer.
pub(super) struct Mapping(oneshot::Receiver<std::result::Result<(), wgpu::BufferAsyncError>>);

impl Mapping {
    pub fn request(buffer: &wgpu::Buffer, mode: wgpu::MapMode) -> Self {
        let (sender, receiver) = oneshot::channel();
        buffer.map_async(mode, .., move |outcome| drop(sender.send(outcome)));
        Self(receiver)
    }
}

#[derive(Debug)]
pub(super) struct Device {
    pub adapter: Adapter,
    pub raw: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The first error that the device reported. No result is trusted after it.
    failure: Arc<OnceLock<String>>,
}

impl Device {
    /// It gets the adapter's largest buffers and its clock, since neither can be asked for later. Neither is needed.
    pub async fn open(adapter: Adapter) -> Result<Self> {
        let wgpu::Limits { max_buffer_size, max_storage_buffer_binding_size, .. } = adapter.0.limits();
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.0.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: wgpu::Limits { max_buffer_size, max_storage_buffer_binding_size, ..Default::default() },
            ..Default::default()
        };
        let (raw, queue) = adapter.0.request_device(&descriptor).await.map_err(failed)?;
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        raw.on_uncaptured_error(Arc::new(move |error: wgpu::Error| drop(on_error.set(error.to_string()))));
        raw.set_device_lost_callback(move |_, message| drop(on_loss.set(format!("the device was lost. {message}"))));
        Ok(Self { adapter, raw, queue, failure })
    }

    /// Fails if the device ever has.
    pub fn check(&self) -> Result<()> {
        match self.failure.get() {
            Some(cause) => Err(failed(cause)),
            None => Ok(()),
        }
    }

    /// Waits for a mapping of a buffer that a submission uses.
    pub async fn wait(&self, mapping: Mapping, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        // A browser polls by itself.
        if !cfg!(target_arch = "wasm32") {
            self.raw.poll(wgpu::PollType::Wait { submission_index, timeout: None }).map_err(failed)?;
        }
        mapping.0.await.map_err(failed)?.map_err(failed)
    }
}
