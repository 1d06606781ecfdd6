use super::real::Real;

/// The most multiplications in a product on one thread. Small ones lose more by waking threads than they gain.
const MOST_FOR_ONE_THREAD: usize = 1 << 26;

/// A strided view, so that heads and transposes need no copy. candle's own product takes neither, and asks the
/// operating system for its core count at each call.
#[derive(Clone, Copy)]
pub(super) struct Matrix<'a, T> {
    values: &'a [T],
    rows: usize,
    columns: usize,
    row_step: usize,
    column_step: usize,
}

fn assert_holds(length: usize, rows: usize, columns: usize, row_step: usize) {
    assert!(rows > 0 && columns > 0 && (rows - 1) * row_step + columns <= length);
}

impl<'a, T: Real> Matrix<'a, T> {
    pub fn strided(values: &'a [T], rows: usize, columns: usize, row_step: usize) -> Self {
        assert_holds(values.len(), rows, columns, row_step);
        Self { values, rows, columns, row_step, column_step: 1 }
    }

    pub fn new(values: &'a [T], columns: usize) -> Self {
        Self::strided(values, values.len() / columns, columns, columns)
    }

    pub fn t(self) -> Self {
        Self { rows: self.columns, columns: self.rows, row_step: self.column_step, column_step: self.row_step, ..self }
    }

    pub fn times(self, other: Self) -> Vec<T> {
        let mut product = vec![T::zero(); self.rows * other.columns];
        self.times_into(other, T::one(), &mut product, other.columns);
        product
    }

    /// Writes `scale * self * other` to rows that start `row_step` apart.
    #[expect(unsafe_code, reason = "gemm takes raw pointers")]
    pub fn times_into(self, other: Self, scale: T, product: &mut [T], row_step: usize) {
        assert!(self.columns == other.rows && row_step >= other.columns);
        assert_holds(product.len(), self.rows, other.columns, row_step);
        let is_large = self.rows * self.columns * other.columns > MOST_FOR_ONE_THREAD;
        let parallelism = if is_large && !cfg!(target_arch = "wasm32") {
            gemm::Parallelism::Rayon(0)
        } else {
            gemm::Parallelism::None
        };
        // SAFETY: each of the three matrices was checked to lie within its slice, the product's rows do not overlap,
        // and it is borrowed mutably, so it aliases neither factor.
        unsafe {
            gemm::gemm(
                self.rows,
                other.columns,
                self.columns,
                product.as_mut_ptr(),
                1,
                row_step as isize,
                false,
                self.values.as_ptr(),
                self.column_step as isize,
                self.row_step as isize,
                other.values.as_ptr(),
                other.column_step as isize,
                other.row_step as isize,
                T::zero(),
                scale,
                false,
                false,
                false,
                parallelism,
            );
        }
    }
}
