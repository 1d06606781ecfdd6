//! Between two places, or two velocities, each as `[x, y]`.

pub(crate) fn squared_distance(a: [f32; 2], b: [f32; 2]) -> f32 {
    (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)
}

pub(crate) fn distance(a: [f32; 2], b: [f32; 2]) -> f32 {
    squared_distance(a, b).sqrt()
}
