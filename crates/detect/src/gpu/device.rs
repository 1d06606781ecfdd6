//! An open device, and how its failures become errors.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_channel::oneshot;

use super::adapter::Adapter;
use crate::{Error, Result};

/// The sleep between looks at a busy device. Meanwhile, the device has later submissions to go on with.
const POLL_INTERVAL: Duration = Duration::from_micros(50);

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
        let wgpu::Limits { max_buffer_size, max_storage_buffer_binding_size, .. } = adapter.raw.limits();
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.raw.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: wgpu::Limits { max_buffer_size, max_storage_buffer_binding_size, ..Default::default() },
            ..Default::default()
        };
        let (raw, queue) = adapter.raw.request_device(&descriptor).await.map_err(failed)?;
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

    /// Waits for a mapping, or for the device to fail.
    /// `is_last` says that nothing was submitted after the buffer's use.
    pub async fn wait(&self, Mapping(mut mapping): Mapping, is_last: bool) -> Result<()> {
        // A browser polls by itself, and rejects the mappings of a lost device.
        if cfg!(target_arch = "wasm32") {
            return mapping.await.map_err(failed)?.map_err(failed);
        }
        loop {
            // `wgpu::Device::poll` panics if the driver reports a loss, whereas the instance's poll only calls the
            // loss callback. It cannot block for one submission, though, only for all. That would leave the device
            // idle, so it blocks only for the last.
            self.adapter.instance.poll_all(is_last);
            // A lost device's mappings may never complete.
            self.check()?;
            match mapping.try_recv().map_err(failed)? {
                Some(outcome) => return outcome.map_err(failed),
                None => std::thread::sleep(POLL_INTERVAL),
            }
        }
    }
}
