//! The centre and the axes of weighted pixels.

/// Sums over pixels, whose places are counted from any origin near them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Moments {
    pub weight: f64,
    x: f64,
    y: f64,
    xx: f64,
    xy: f64,
    yy: f64,
}

/// The variances along and across a shape's long axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axes {
    pub along: f64,
    pub across: f64,
    /// The long axis, as a unit `[x, y]`.
    pub direction: [f64; 2],
}

/// The variance of one pixel's own square.
const OF_A_PIXEL: f64 = 1.0 / 12.0;

impl Moments {
    /// Adds a row's pixels, given the sums of their weights, of weight times x, and of weight times x squared.
    pub fn add_row(&mut self, y: f64, [weight, x, xx]: [f64; 3]) {
        self.weight += weight;
        self.x += x;
        self.y += weight * y;
        self.xx += xx;
        self.xy += x * y;
        self.yy += weight * y * y;
    }

    /// Adds pixels of weight 1, side by side from `first` on.
    pub fn add_run(&mut self, y: f64, first: f64, pixels: f64) {
        let middle = first + (pixels - 1.0) / 2.0;
        let spread = (pixels * pixels - 1.0) / 12.0;
        self.add_row(y, [pixels, pixels * middle, pixels * (middle * middle + spread)]);
    }

    /// The weight must not be 0.
    pub fn centre(&self) -> [f64; 2] {
        [self.x / self.weight, self.y / self.weight]
    }

    /// It takes only square roots, which every platform rounds alike.
    pub fn axes(&self) -> Axes {
        let ([x, y], share) = (self.centre(), self.weight.recip());
        let (xx, xy, yy) = (self.xx * share - x * x, self.xy * share - x * y, self.yy * share - y * y);
        let (mean, half) = (xx.midpoint(yy) + OF_A_PIXEL, (xx - yy) / 2.0);
        let apart = (half * half + xy * xy).sqrt();
        let [dx, dy] = if half >= 0.0 { [apart + half, xy] } else { [xy, apart - half] };
        let length = (dx * dx + dy * dy).sqrt();
        let direction = if length > 0.0 { [dx / length, dy / length] } else { [1.0, 0.0] };
        Axes { along: mean + apart, across: (mean - apart).max(OF_A_PIXEL), direction }
    }
}
