//! Order statistics.

/// By nearest rank, so the result is always one of the samples. `None` if there are none.
pub fn percentile(samples: &[f64], percent: usize) -> Option<f64> {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = (sorted.len() * percent).div_ceil(100);
    sorted.get(rank.saturating_sub(1)).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let descending: Vec<f64> = (1..=200).rev().map(f64::from).collect();
        assert_eq!(percentile(&descending, 99), Some(198.0));
        assert_eq!(percentile(&[9.0, 1.0, 4.0], 50), Some(4.0));
        assert_eq!(percentile(&[], 50), None);
    }
}
