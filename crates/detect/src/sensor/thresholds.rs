//! What a plan takes from a noise profile, and how far thresholds must lie above the noise.

use super::NoiseProfile;
use crate::method::Plan;

/// A threshold this many noise deviations high is left alone, so that a clean recording keeps its setup.
const CLEAR_OF_NOISE: f64 = 5.0;
/// A lower one is raised to this, which noise passes in all four directions less than once in 10^10 pixels.
const RAISED_SPATTER_THRESHOLD: f64 = 6.5;
/// Where peaks are confirmed, a threshold this many deviations of one pixel high is left alone.
const PEAKS_CLEAR_OF_NOISE: f64 = 1.6;
/// A lower one is raised to this. A mean of nine must then stand about five of its own deviations above the highest of
/// sixteen others.
const PEAK_THRESHOLD: f64 = 2.1;
/// The zone is then at least this far above the background, as a melt pool is and a warm room is not.
pub(super) const POOL_DEVIATIONS: f64 = 40.0;

impl Plan {
    /// Inspects frames by a noise profile, and changes nothing in what is found.
    pub fn inspecting_by(self, profile: &NoiseProfile) -> Self {
        Self { inspector: Some(profile.inspector.clone()), ..self }
    }

    /// Also repairs the profile's stuck pixels and telemetry.
    pub fn repairing_by(mut self, profile: &NoiseProfile) -> Self {
        self.stuck.join(&profile.stuck);
        self.inspecting_by(profile)
    }

    /// Also lifts the thresholds, if they lie in the profile's noise.
    pub fn adapted_to(mut self, profile: &NoiseProfile) -> Self {
        self = self.repairing_by(profile);
        let noise = self.range.in_greys(profile.noise);
        let (clear, raised) = if self.setup.works_near_noise() {
            (PEAKS_CLEAR_OF_NOISE, PEAK_THRESHOLD)
        } else {
            (CLEAR_OF_NOISE, RAISED_SPATTER_THRESHOLD)
        };
        if self.setup.spatter_threshold < clear * noise {
            let zone = f64::from(self.range.grey(profile.background)) + POOL_DEVIATIONS * noise;
            self.setup.spatter_threshold = ((raised * noise * 10.0).ceil() / 10.0).min(255.0);
            // A search for drops is calibrated with a pool that need not stand that high.
            if self.setup.drop_thresholds.is_none() {
                self.setup.zone_threshold = self.setup.zone_threshold.max(zone.min(65535.0) as u32);
            }
            self.raised_for_noise = true;
        }
        self
    }
}
