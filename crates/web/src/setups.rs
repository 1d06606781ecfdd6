//! Settings as the page holds them: in JSON, with a number in place of a sensor's many pixels.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weldscope::detect::{Sensor, Settings};
use weldscope::{Options, Overrides, SetupChoice};

#[derive(Serialize, Deserialize)]
struct PageSettings {
    #[serde(flatten)]
    settings: Settings,
    sensor: Option<usize>,
}

/// Where the page says that a run's settings come from.
#[derive(Deserialize)]
#[serde(tag = "kind", content = "settings", rename_all = "snake_case")]
enum PageSetup {
    Auto,
    File(PageSettings),
    Typed(PageSettings),
    /// Of these, the region and the scale are kept.
    Calibrate(PageSettings),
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
        serde_json::from_str(json).map(|settings| self.with_sensor(settings))
    }

    fn with_sensor(&self, PageSettings { settings, sensor }: PageSettings) -> Settings {
        Settings { sensor: sensor.and_then(|index| self.0.get(index)).cloned(), ..settings }
    }

    /// The options that a setup in JSON stands for.
    pub fn options(&self, json: &str) -> serde_json::Result<Options> {
        let mut overrides = Overrides::default();
        let setup = match serde_json::from_str(json)? {
            PageSetup::Auto => SetupChoice::Auto,
            PageSetup::File(settings) => {
                SetupChoice::File { path: Default::default(), settings: self.with_sensor(settings) }
            }
            PageSetup::Typed(settings) => SetupChoice::Exact(self.with_sensor(settings)),
            PageSetup::Calibrate(PageSettings { settings, .. }) => {
                overrides.region = settings.setup.region;
                overrides.mm_per_pixel = settings.mm_per_pixel;
                SetupChoice::Calibrate
            }
        };
        Ok(Options { setup, overrides, ..Options::default() })
    }
}
