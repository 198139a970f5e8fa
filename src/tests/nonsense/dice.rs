//! Values that are mostly sound, and now and then as bad as their type allows.

use crate::*;
use fastrand::Rng;
use std::cell::RefCell;

const WILD: [f32; 14] = [
    f32::NAN,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::MAX,
    f32::MIN,
    0.0,
    0.0,
    -1.0,
    1e-42,
    1e-20,
    1e-6,
    1e6,
    1e12,
    1e25,
];

/// It is rolled through a shared reference, so that one expression can roll it many times.
pub(super) struct Dice {
    random: RefCell<Rng>,
    /// One value in so many is wild. A rare one gets past the checks that a swarm of them trips.
    rarity: usize,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let rarity = [4, 10, 30][random.u8(..3) as usize];
        Self { random: random.into(), rarity }
    }

    /// The same for a seed on 32 and 64 bits.
    pub fn below(&self, end: usize) -> usize {
        self.random.borrow_mut().u32(..end as u32) as usize
    }

    pub fn one_in(&self, many: usize) -> bool {
        self.below(many) == 0
    }

    pub fn pick<T: Clone>(&self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn some<T>(&self, most: usize, make: impl Fn(&Self) -> T) -> Vec<T> {
        (0..self.below(most + 1)).map(|_| make(self)).collect()
    }

    fn is_wild(&self) -> bool {
        self.one_in(self.rarity)
    }

    fn sound(&self) -> f32 {
        0.1 + self.random.borrow_mut().f32() * 2.0
    }

    pub fn number(&self) -> f32 {
        if self.is_wild() { self.pick(&WILD) } else { self.sound() }
    }

    /// A few, none, or more than anything accepts.
    pub fn count(&self) -> u32 {
        let wild = [0, 0, 1 << 16, i32::MAX as u32, 1 << 31, u32::MAX];
        if self.is_wild() { self.pick(&wild) } else { 1 + self.below(6) as u32 }
    }

    pub fn index(&self) -> usize {
        if self.is_wild() { self.pick(&[usize::MAX, usize::MAX / 2]) } else { self.below(4) }
    }

    fn numbers<const N: usize>(&self) -> [f32; N] {
        let mut numbers = [(); N].map(|()| self.sound());
        match self.is_wild().then(|| self.pick(&WILD)) {
            Some(wild) if self.one_in(2) => numbers.fill(wild),
            Some(wild) => numbers[self.below(N)] = wild,
            None => {}
        }
        numbers
    }

    pub fn vec2(&self) -> Vec2 {
        self.numbers().into()
    }

    pub fn vec3(&self) -> Vec3 {
        self.numbers().into()
    }

    pub fn direction(&self) -> Vec3 {
        self.vec3() * Vec3::from([(); 3].map(|()| self.pick(&[-1.0, -1.0, 0.0, 1.0])))
    }

    pub fn quat(&self) -> Quat {
        let any = Quat::from_array(self.numbers());
        if self.is_wild() { any } else { Quat::from_rotation_y(self.sound()) }
    }

    pub fn matrix(&self) -> Mat4 {
        match self.is_wild() {
            true => Mat4::from_cols_array(&self.numbers()),
            false => Mat4::from_translation(self.direction()) * Mat4::from_scale(self.vec3()),
        }
    }

    pub fn color(&self) -> Color {
        let [r, g, b, a] = self.numbers();
        Color::rgba(r, g, b, a)
    }

    pub fn ray(&self) -> Ray {
        Ray::new(self.vec3(), self.direction())
    }

    pub fn plane(&self) -> Plane {
        Plane::new(self.direction(), self.vec3())
    }

    pub fn space(&self) -> Space {
        self.pick(&[Space::Local, Space::Parent, Space::World])
    }

    pub fn viewport(&self) -> Viewport {
        let [x, y] = [(); 2].map(|()| self.count() as i32);
        Viewport::new(x, y, self.count().saturating_mul(40), self.count())
    }
}
