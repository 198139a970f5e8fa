//! The matrix stacks.

use super::*;

#[test]
fn the_last_change_applies_to_a_point_first() {
    let mut stack = MatrixStack::new();
    stack.translate(Vec3::X).rotate(Quat::from_rotation_z(FRAC_PI_2)).scale(Vec3::splat(2.0));
    assert_near(stack.top().transform_point3(Vec3::X), v(1.0, 2.0, 0.0));
}

#[test]
fn a_stack_has_no_depth_limit_and_pops_exactly_what_was_pushed() {
    let mut stack = MatrixStack::new();
    let mut pushed: Vec<Mat4> =
        (0..10_000).map(|_| stack.rotate(askew()).translate(Vec3::X).push().top()).collect();
    stack.load(Mat4::ZERO);
    while let Some(expected) = pushed.pop() {
        assert_eq!((stack.pop().unwrap().top(), stack.depth()), (expected, pushed.len()));
    }
}

#[test]
fn popping_too_often_is_an_error_that_keeps_the_top() {
    let mut stacks = MatrixStacks::new();
    assert_refused(stacks.model.translate(Vec3::X).pop(), "nothing pushed");
    assert_eq!(stacks.model.top(), Mat4::from_translation(Vec3::X));
    for other in [stacks.view, stacks.projection, stacks.texture] {
        assert_eq!(other.top(), Mat4::IDENTITY);
    }
}

#[test]
fn look_at_holds_straight_down_straight_up_and_at_the_eye() {
    let eye = v(1.0, 2.0, 3.0);
    for offset in [Vec3::NEG_Y, Vec3::Y, Vec3::ZERO] {
        let view = MatrixStack::new().look_at(eye, eye + offset, Vec3::Y).top();
        assert_near(view.transform_point3(eye + offset), Vec3::NEG_Z * offset.length());
        assert_near(view.transform_vector3(Vec3::X), Vec3::X);
        assert!((view.determinant() - 1.0).abs() < 1e-5);
    }
}
