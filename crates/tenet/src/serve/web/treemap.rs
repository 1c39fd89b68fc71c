//! Rectangles whose areas are in proportion, each as near a square as its row allows.

#[derive(Clone, Copy, Debug)]
pub(super) struct Tile {
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) width: f64,
    pub(super) height: f64,
}

/// `weights` are above zero, and the largest is first.
pub(super) fn tiles(mut weights: &[f64], mut free: Tile) -> Vec<Tile> {
    let mut tiles = Vec::new();
    while !weights.is_empty() {
        let scale = free.width * free.height / weights.iter().sum::<f64>();
        let (is_wide, side) = (free.width >= free.height, free.width.min(free.height));
        let thickness = |count: usize| weights[..count].iter().sum::<f64>() * scale / side;
        let worst = |count: usize| {
            let square = thickness(count).powi(2);
            (weights[0] * scale / square).max(square / (weights[count - 1] * scale))
        };
        let count = (1..weights.len())
            .find(|&count| worst(count + 1) > worst(count))
            .unwrap_or(weights.len());
        let (across, mut along) = (thickness(count), 0.0);
        for length in weights[..count].iter().map(|weight| weight * scale / across) {
            tiles.push(match is_wide {
                true => Tile { y: free.y + along, width: across, height: length, ..free },
                false => Tile { x: free.x + along, width: length, height: across, ..free },
            });
            along += length;
        }
        free = match is_wide {
            true => Tile { x: free.x + across, width: free.width - across, ..free },
            false => Tile { y: free.y + across, height: free.height - across, ..free },
        };
        weights = &weights[count..];
    }
    tiles
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_are_in_proportion_and_none_overlaps_another() {
        let weights = [6.0, 6.0, 4.0, 3.0, 2.0, 2.0, 1.0];
        let tiles = tiles(&weights, Tile { x: 0.0, y: 0.0, width: 6.0, height: 4.0 });
        for (at, (tile, weight)) in tiles.iter().zip(weights).enumerate() {
            assert!((tile.width * tile.height - weight).abs() < 1e-9);
            assert!(tile.x + tile.width < 6.001 && tile.y + tile.height < 4.001);
            let is_before =
                |it: &Tile| it.x + it.width < tile.x + 0.001 || it.y + it.height < tile.y + 0.001;
            assert!(tiles[..at].iter().all(is_before));
        }
    }
}
