//! Settings as the page holds them: in JSON, with a number in place of a sensor's many pixels.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weldscope::detect::{Sensor, Settings};

#[derive(Serialize, Deserialize)]
struct PageSettings {
    #[serde(flatten)]
    settings: Settings,
    sensor: Option<usize>,
}

/// Every sensor that the page has been told of.
#[derive(Default)]
pub struct Sensors(Vec<Arc<Sensor>>);

impl Sensors {
    pub fn write(&mut self, settings: &Settings) -> serde_json::Result<String> {
        let sensor = settings.sensor.as_ref().map(|sensor| {
            self.0.iter().position(|known| known == sensor).unwrap_or_else(|| {
                self.0.push(sensor.clone());
                self.0.len() - 1
            })
        });
        serde_json::to_string(&PageSettings { settings: settings.clone(), sensor })
    }

    pub fn read(&self, json: &str) -> serde_json::Result<Settings> {
        let PageSettings { settings, sensor } = serde_json::from_str(json)?;
        Ok(Settings { sensor: sensor.and_then(|index| self.0.get(index)).cloned(), ..settings })
    }
}
