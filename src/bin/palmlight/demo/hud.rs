//! What is shown over a race: times, speed, boost, the map and messages.

use super::course::Course;
use super::race::{LAPS, RaceEvent, Time};
use super::track::GATES;
use super::world::World;
use palmlight::overlay::{Anchor, Overlay, Panel, Place, Sprite, TextStyle};
use palmlight::{Bounds, Color, Mipmaps, Result, Texture, Vec2, Vec3, Wrap};

pub const ACCENT: Color = Color::hex(0xffd21e);
pub const WARNING: Color = Color::hex(0xff5a46);
const SHADE: Color = Color::BLACK.with_alpha(0.45);
const MARGIN: f32 = 8.0;
/// In the overlay's units, and in pixels of its texture.
const MAP: f32 = 60.0;
const MAP_PIXELS: u32 = 128;
const NEWS_LASTS: f64 = 2.2;

pub struct Hud {
    map: Sprite,
    /// The square of the world that the map shows.
    center: Vec3,
    side: f32,
    race_event: Option<(RaceEvent, f64)>,
}

pub fn style() -> TextStyle {
    TextStyle::new().with_shadow()
}

impl Hud {
    pub fn new(course: &Course) -> Result<Self> {
        let points = || course.stations.iter().map(|station| station.point.with_y(0.0));
        let bounds = Bounds::around(points()).unwrap_or(Bounds::new(Vec3::ZERO, Vec3::ONE));
        let (center, side) = (bounds.center(), bounds.size().max_element() * 1.12);

        let mut distances = vec![f32::MAX; (MAP_PIXELS * MAP_PIXELS) as usize];
        for point in points().map(|point| ((point - center) / side + 0.5) * MAP_PIXELS as f32) {
            let around = |at: f32| (at as u32).saturating_sub(6)..(at as u32 + 7).min(MAP_PIXELS);
            for (x, y) in around(point.z).flat_map(|y| around(point.x).map(move |x| (x, y))) {
                let distance = point.distance(Vec3::new(x as f32 + 0.5, point.y, y as f32 + 0.5));
                let nearest = &mut distances[(y * MAP_PIXELS + x) as usize];
                *nearest = nearest.min(distance);
            }
        }
        let texture = Texture::from_fn(MAP_PIXELS, MAP_PIXELS, |x, y| {
            let within =
                |reach: f32| (reach - distances[(y * MAP_PIXELS + x) as usize]).clamp(0.0, 1.0);
            Color::gray(within(2.8)).with_alpha(within(5.0) * 0.5 + within(2.8) * 0.4)
        })?;
        let texture = texture.with_wrap(Wrap::Clamp, Wrap::Clamp).with_mipmaps(Mipmaps::Off);
        Ok(Self {
            map: Sprite::new(&texture).with_size(Vec2::splat(MAP)),
            center,
            side,
            race_event: None,
        })
    }

    pub fn announce(&mut self, race_event: Option<RaceEvent>, now: f64) {
        self.race_event = race_event.map(|race_event| (race_event, now));
    }

    pub fn show(&self, overlay: &mut Overlay, world: &World, record: Option<Time>) {
        let (race, now) = (&world.race, world.physics.time());
        overlay.sprite(Anchor::BottomLeft.offset(MARGIN, MARGIN), &self.map);
        let gate = world.course.line.point(GATES[race.next_gate()] * world.course.line.length());
        let kart = world.scene.node(world.kart.node).position();
        for (point, size, color) in [(gate, 5.0, ACCENT), (kart, 6.0, WARNING)] {
            let dot = Panel::new(Vec2::splat(size), color).with_border(1.0, Color::BLACK);
            overlay.panel(self.on_map(point), dot);
        }

        let (lap, large) = ((race.laps().len() + 1).min(LAPS), style().with_size(2));
        overlay.text(Anchor::TopLeft.offset(MARGIN, -17.0), style(), "LAP");
        overlay.text(
            Anchor::TopLeft.offset(MARGIN + 28.0, -6.0),
            large,
            format_args!("{lap}/{LAPS}"),
        );
        overlay.text(Anchor::TopRight.offset(-MARGIN, -6.0), large, race.lap_time(now));
        if let Some(best) = record.or(race.best()) {
            let place = Anchor::TopRight.offset(-MARGIN, -32.0);
            overlay.text(place, style().with_color(ACCENT), format_args!("BEST {best}"));
        }

        let speed = (world.speed().abs() * 3.6).round() as u32;
        overlay.text(Anchor::BottomRight.offset(-MARGIN - 36.0, 17.0), large, speed);
        overlay.text(Anchor::BottomRight.offset(-MARGIN, 19.0), style(), "km/h");
        let bar = Anchor::BottomRight.offset(-MARGIN - 84.0, MARGIN).with_pivot(Anchor::BottomLeft);
        overlay.panel(bar, Panel::new(Vec2::new(84.0, 8.0), SHADE));
        let fill =
            Anchor::BottomRight.offset(-MARGIN - 83.0, MARGIN + 1.0).with_pivot(Anchor::BottomLeft);
        overlay.panel(
            fill,
            Panel::new(Vec2::new((82.0 * world.boost).round(), 6.0), Color::hex(0x30c8ff)),
        );
    }

    fn on_map(&self, point: Vec3) -> Place {
        let at = (point - self.center) / self.side * MAP;
        let middle = MARGIN + MAP / 2.0;
        Anchor::BottomLeft.offset(middle + at.x, middle - at.z).with_pivot(Anchor::Center)
    }

    pub fn show_message(&self, overlay: &mut Overlay, world: &World) {
        let now = world.physics.time();
        let (elapsed, place) = (world.race.elapsed(now), Anchor::Center.offset(0.0, 50.0));
        let [good, bad] = [ACCENT, WARNING].map(|color| style().with_color(color).with_size(2));
        match self
            .race_event
            .filter(|(_, at)| now - at < NEWS_LASTS)
            .map(|(race_event, _)| race_event)
        {
            _ if elapsed < 0.0 => overlay.text(place, good.with_size(4), (-elapsed).ceil() as u32),
            _ if world.is_going_the_wrong_way() => overlay.text(place, bad, "WRONG WAY"),
            Some(RaceEvent::Missed) => overlay.text(place, bad, "MISSED A GATE"),
            Some(RaceEvent::Lap { number, time }) => {
                overlay.text(place, good, format_args!("LAP {number} {time}"))
            }
            Some(RaceEvent::Checkpoint(time)) => {
                overlay.text(place, good.with_size(1), format_args!("CHECKPOINT {time}"));
            }
            Some(RaceEvent::Go) => overlay.text(place, good.with_size(4), "GO!"),
            None => {}
        }
    }
}
