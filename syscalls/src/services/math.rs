//! The vector traps. Sums run left to right, so that the bits are the engine's.

use glam::Vec3;

use crate::abi::Matrix;

/// Rounds as x86-64 does by way of an integer: ties go to even, and zero has no sign.
pub(super) fn snap(vector: Vec3) -> Vec3 {
    const INTEGER_MIN: f32 = i32::MIN as f32;
    vector.map(|x| if x.abs() < -INTEGER_MIN { x.round_ties_even() + 0.0 } else { INTEGER_MIN })
}

pub(super) fn multiply(a: Matrix, b: Matrix) -> Matrix {
    a.map(|row| row.x * b[0] + row.y * b[1] + row.z * b[2])
}

/// A unit vector at right angles to `direction`, nearest to the axis that it has least of.
pub(super) fn perpendicular(direction: Vec3) -> Vec3 {
    let axis = Vec3::AXES[direction.abs().min_position()];
    let scale = 1.0 / direction.length_squared();
    (axis - direction.dot(axis) * scale * (direction * scale)).normalize_or_zero()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn snapping_rounds_ties_to_even_and_drops_the_sign_of_zero() {
        let bits = |vector: Vec3| vector.to_array().map(f32::to_bits);
        assert_eq!(bits(snap(Vec3::new(2.5, -1.5, -0.25))), bits(Vec3::new(2.0, -2.0, 0.0)));
        assert_eq!(
            snap(Vec3::new(f32::NAN, 3e9, 0.75)),
            Vec3::new(-2_147_483_648.0, -2_147_483_648.0, 1.0)
        );
    }

    #[test]
    fn matrices_multiply_by_rows() {
        let swap = [Vec3::Y, Vec3::X, Vec3::Z];
        let b = [Vec3::new(1.0, 2.0, 3.0), Vec3::new(4.0, 5.0, 6.0), Vec3::new(7.0, 8.0, 9.0)];
        assert_eq!(multiply(swap, b), [b[1], b[0], b[2]]);
    }

    #[test]
    fn the_perpendicular_follows_the_smallest_axis() {
        assert_eq!(perpendicular(Vec3::X), Vec3::Y);
        assert_eq!(perpendicular(Vec3::new(0.6, 0.8, 0.0)), Vec3::Z);
    }
}
