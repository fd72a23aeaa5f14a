use rayon::prelude::*;

use crate::vector::{add_scaled, dot, mean_row};

/// Ridge regression by conjugate gradients. Each of `rows` is `width` measures and then the answer. Returns a weight for
/// each measure, and then the constant. `shrink` is the penalty for each measure, once all have the same spread.
pub fn ridge(mut rows: Vec<f32>, width: usize, shrink: f32) -> Vec<f32> {
    const STEPS: usize = 30;
    let (mean, count) = (mean_row(&rows, width + 1), (rows.len() / (width + 1)) as f32);
    let mut variances = vec![1e-6; width];
    for row in rows.chunks_mut(width + 1) {
        add_scaled(row, -1.0, &mean);
        variances.iter_mut().zip(row).for_each(|(variance, x)| *variance += *x * *x / count);
    }
    let scales: Vec<_> = variances.iter().map(|variance| variance.sqrt().recip()).collect();
    let scaled = |x: &mut [f32]| x.iter_mut().zip(&scales).for_each(|(x, scale)| *x *= scale);
    rows.par_chunks_mut(width + 1).for_each(scaled);
    // The sum of the rows' measures, each times a factor.
    let combined = |factor: &dyn Fn(&[f32]) -> f32| {
        let mut sum = vec![0.0; width];
        rows.chunks(width + 1).for_each(|row| add_scaled(&mut sum, factor(row), row));
        sum
    };
    let (mut weights, mut residual) = (vec![0.0; width], combined(&|row| row[width]));
    let mut direction = residual.clone();
    // Past this, a step would follow nothing but rounding errors.
    let solved = 1e-10 * dot(&residual, &residual);
    for _ in 0..STEPS {
        let before = dot(&residual, &residual);
        if before <= solved {
            break;
        }
        let mut image = combined(&|row| dot(&row[..width], &direction));
        add_scaled(&mut image, shrink * width as f32, &direction);
        let length = before / dot(&direction, &image);
        add_scaled(&mut weights, length, &direction);
        add_scaled(&mut residual, -length, &image);
        let kept = dot(&residual, &residual) / before;
        direction.iter_mut().zip(&residual).for_each(|(direction, residual)| *direction = residual + kept * *direction);
    }
    scaled(&mut weights);
    weights.push(mean[width] - dot(&weights, &mean[..width]));
    weights
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_plane_is_found_again() {
        let point = |n: u8| [f32::from(n), f32::from(n % 7) * 100.0];
        let rows = (0..50).map(point).flat_map(|[a, b]| [a, b, 2.0 * a - 0.03 * b + 5.0]);
        let found = super::ridge(rows.collect(), 2, 1e-4);
        assert!(
            found.iter().zip([2.0, -0.03, 5.0]).all(|(found, wanted)| (found / wanted - 1.0).abs() < 1e-3),
            "{found:?}"
        );
    }
}
