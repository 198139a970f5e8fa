//! One cut of a k-d tree.

use super::Bounds;
use glam::Vec3;

type Numbered = (Vec3, u32);

/// Parts numbered points across the longest side of their box, with `count` of them on the low side.
/// Points that are level are parted along the other axes, and then by their numbers.
pub(crate) fn split_longest(
    points: &mut [Numbered],
    count: usize,
) -> (&mut [Numbered], &mut [Numbered]) {
    let around = Bounds::around(points.iter().map(|point| point.0));
    let axis = around.map_or(0, |bounds| bounds.size().max_position());
    if count < points.len() {
        points.select_nth_unstable_by(count, |a, b| {
            let mut orders = (axis..axis + 3).map(|axis| a.0[axis % 3].total_cmp(&b.0[axis % 3]));
            orders.find(|order| order.is_ne()).unwrap_or(a.1.cmp(&b.1))
        });
    }
    points.split_at_mut(count)
}
