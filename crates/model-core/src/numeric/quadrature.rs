//! Gauss–Legendre quadrature on [0, 1].

use std::f64::consts::PI;

#[derive(Clone, Copy)]
pub struct QuadraturePoint {
    pub position: f64,
    pub weight: f64,
}

/// Returns points that exactly integrate polynomials of degree below `2 × point_count`.
pub fn compute_gauss_legendre_rule(point_count: usize) -> Vec<QuadraturePoint> {
    let n = point_count as f64;
    let evaluate_legendre = |x: f64| {
        let apply_recurrence = |(value, previous): (f64, f64), k: usize| {
            let k = k as f64;
            (((2.0 * k - 1.0) * x * value - (k - 1.0) * previous) / k, value)
        };
        let (value, previous) = (1..=point_count).fold((1.0, 0.0), apply_recurrence);
        (value, n * (x * value - previous) / (x * x - 1.0))
    };
    let compute_point = |index: usize| {
        let mut x = (PI * (index as f64 + 0.75) / (n + 0.5)).cos();
        // Newton's method converges quadratically from this initial estimate.
        for _ in 0..6 {
            let (value, derivative) = evaluate_legendre(x);
            x -= value / derivative;
        }
        let (_, derivative) = evaluate_legendre(x);
        QuadraturePoint {
            position: (1.0 - x) / 2.0,
            weight: 1.0 / ((1.0 - x * x) * derivative.powi(2)),
        }
    };
    (0..point_count).map(compute_point).collect()
}
