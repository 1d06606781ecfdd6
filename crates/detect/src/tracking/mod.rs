//! Links spatters from frame to frame, as a stream.
//!
//! A spatter flies nearly straight and often further in a frame than the distance to its neighbours, so the nearest
//! spot is a poor guess. A flight is born only of three spots in a line, evenly spaced in time, or in a crowd of four.
//! From then on it takes the spot nearest to where its velocity leads. It is a track only once chance is an unlikely
//! cause, at the density of the spots round it.
//!
//! Where choices compete for a spot, the cheapest wins. A cost stands for the negative logarithm of a likelihood.
//! A constant that gives no other reason for its value was chosen by trial on simulated flights.

mod birth;
mod evidence;
mod flight;
mod follow;
mod layer;
mod scatter;
mod track;
mod tracker;

pub use self::track::{Sighting, Track};
pub use self::tracker::Tracker;
