//! The mixer, heard through a WAV file. `tests/audio` has the formats and the sound card.

use super::mixer::{Channel, ChannelControls, Feed, Gain, Mixer};
use super::*;
use crate::render::mock::{count_allocations, held_bytes};
use crate::{Camera, Space, Vec3};
use std::f64::consts::TAU;

const RATE: usize = 44_100;
const FRAME: usize = RATE / 60;

fn tone(rate: u32, hertz: f64, level: f64, seconds: f64) -> Sound {
    let samples = (0..(f64::from(rate) * seconds) as u32)
        .map(|n| ((f64::from(n) * hertz / f64::from(rate) * TAU).sin() * level) as f32);
    Sound::from_samples(rate, 1, &Vec::from_iter(samples)).unwrap()
}

fn constant(level: f32) -> Sound {
    Sound::from_samples(22_050, 1, &[level; 999]).unwrap()
}

/// The left and the right, from -1 to 1.
fn record(frames: usize, mut play: impl FnMut(&mut Audio, usize)) -> [Vec<f64>; 2] {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut player = Player::to_file(&file).unwrap();
    for frame in 0..frames {
        play(player.audio(), frame);
        player.advance(1.0 / 60.0).unwrap();
    }
    player.finish().unwrap();
    let bytes = std::fs::read(&file).unwrap();
    assert_eq!(bytes.len(), 44 + frames * FRAME * 4);
    [44, 46].map(|start| {
        bytes[start..]
            .chunks(4)
            .map(|it| f64::from(i16::from_le_bytes([it[0], it[1]])) / 32768.0)
            .collect()
    })
}

fn once(frames: usize, start: impl Fn(&mut Audio)) -> [Vec<f64>; 2] {
    record(frames, |audio, frame| {
        if frame == 0 {
            start(audio)
        }
    })
}

/// By its rising zero crossings.
fn pitch(samples: &[f64]) -> f64 {
    let rising = samples.windows(2).enumerate().filter(|(_, it)| it[0] < 0.0 && it[1] >= 0.0);
    let times = Vec::from_iter(rising.map(|(at, it)| at as f64 + it[0] / (it[0] - it[1])));
    (times.len() - 1) as f64 / (times[times.len() - 1] - times[0]) * RATE as f64
}

/// The level of one pitch, and how many decibels all else is below it.
fn analyse(samples: &[f64], hertz: f64) -> (f64, f64) {
    let samples = &samples[..((samples.len() as f64 * hertz / RATE as f64).floor() / hertz
        * RATE as f64)
        .round() as usize];
    let waves = || {
        samples
            .iter()
            .enumerate()
            .map(|(n, it)| (it, (n as f64 * hertz / RATE as f64 * TAU).sin_cos()))
    };
    let (a, b) =
        waves().fold((0.0, 0.0), |(a, b), (it, (sine, cosine))| (a + it * sine, b + it * cosine));
    let [a, b] = [a, b].map(|sum| 2.0 * sum / samples.len() as f64);
    let noise =
        waves().map(|(it, (sine, cosine))| (it - a * sine - b * cosine).powi(2)).sum::<f64>()
            / samples.len() as f64;
    (a.hypot(b), 10.0 * ((a * a + b * b) / 2.0 / noise).log10())
}

fn peak(samples: &[f64]) -> f64 {
    samples.iter().fold(0.0, |peak, it| it.abs().max(peak))
}

fn worst_step(samples: &[f64]) -> f64 {
    samples.windows(2).fold(0.0, |worst, it| (it[1] - it[0]).abs().max(worst))
}

#[test]
fn a_tone_of_any_rate_and_pitch_is_in_tune_and_55_decibels_above_its_noise_across_its_seams() {
    for rate in [8000, 11_025, 16_000, 22_050, 32_000, 44_100, 48_000, 96_000, 192_000] {
        for speed in [1.0, 0.83, 2.0, 4.0] {
            let sound = tone(rate, 1000.0, 0.5, 0.2);
            let [left, right] =
                once(40, |audio| _ = audio.play(&sound).with_looping(true).with_pitch(speed));
            let hertz = pitch(&left[20..]);
            let (level, clearance) = analyse(&left[50..], hertz);
            assert!(
                (hertz / f64::from(speed) - 1000.0).abs() < 0.1 && left == right,
                "{rate}: {hertz}"
            );
            assert!(
                (level - 0.5).abs() < 0.005 && clearance > 55.0,
                "{rate} at {speed}: {level}, {clearance}"
            );
        }
    }
}

#[test]
fn a_low_tone_is_70_decibels_above_its_noise() {
    for (rate, hertz) in [(22_050, 440.0), (11_025, 150.0), (48_000, 700.0)] {
        let sound = tone(rate, hertz, 0.5, 0.2);
        let [left, _] = once(40, |audio| _ = audio.play(&sound).with_looping(true));
        let (_, clearance) = analyse(&left[50..], pitch(&left[20..]));
        assert!(clearance > 70.0, "{hertz} Hz of {rate}: {clearance}");
    }
}

#[test]
fn what_is_too_high_for_the_mixers_rate_does_not_fold_back() {
    for (rate, hertz, speed) in [
        (96_000, 40_000.0, 1.0),
        (192_000, 47_000.0, 1.0),
        (44_100, 20_000.0, 2.0),
        (48_000, 11_000.0, 4.0),
        (192_000, 15_000.0, 3.6),
        (96_000, 28_000.0, 1.0),
        (44_100, 21_900.0, 1.24),
        (48_000, 23_000.0, 1.2),
    ] {
        let sound = tone(rate, hertz, 0.5, 0.2);
        let [left, _] =
            once(6, |audio| _ = audio.play(&sound).with_looping(true).with_pitch(speed));
        assert!(
            peak(&left[50..]) < 0.002,
            "{hertz} Hz of {rate} at {speed}: {}",
            peak(&left[50..])
        );
    }
}

#[test]
fn treble_keeps_its_level_and_brings_no_other_tone_at_any_rate_and_pitch() {
    let mut random = fastrand::Rng::with_seed(5);
    for rate in [8000, 22_050, 44_100, 48_000, 96_000, 192_000].repeat(6) {
        let speed = (random.f32() * 2.8 - 1.0).exp2();
        // A whole number of cycles, high in the band of both the sound and the mix.
        let hertz = ((0.34 * rate as f32).min(13_500.0 / speed) / 5.0).floor() * 5.0;
        let sound = tone(rate, hertz.into(), 0.5, 0.2);
        let [left, _] =
            once(12, |audio| _ = audio.play(&sound).with_looping(true).with_pitch(speed));
        let step = (f64::from(rate) * f64::from(speed) / 44_100.0 * 65_536.0).round() / 65_536.0;
        let near = f64::from(hertz) / f64::from(rate) * step * 44_100.0;
        let fits = (-40..=40).map(|n| analyse(&left[200..1200], near + f64::from(n) * 0.02));
        let (level, clearance) = fits.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        assert!(
            (level - 0.5).abs() < 0.01 && clearance > 45.0,
            "{hertz} Hz of {rate} at {speed}: {level}, {clearance}"
        );
    }
}

#[test]
fn a_sound_at_the_mixers_rate_comes_out_sample_for_sample_and_then_ends() {
    let mut random = fastrand::Rng::with_seed(1);
    let samples = Vec::from_iter((0..2000).map(|_| f32::from(random.i16(..)) / 32768.0));
    let sound = Sound::from_samples(44_100, 2, &samples).unwrap();
    for (side, heard) in once(3, |audio| _ = audio.play(&sound)).iter().enumerate() {
        assert!(samples.iter().skip(side).step_by(2).zip(heard).all(|(&a, &b)| f64::from(a) == b));
        assert_eq!(peak(&heard[1000..]), 0.0);
    }
}

#[test]
fn no_change_makes_a_step_and_each_arrives() {
    type Change = fn(&mut Audio, VoiceId);
    let changes: [(Change, [f64; 2]); 11] = [
        (|audio, id| _ = audio.voice_mut(id).set_volume(0.25), [0.2, 0.2]),
        (|audio, id| _ = audio.voice_mut(id).fade_to(0.5, 0.1), [0.4, 0.4]),
        (|audio, id| _ = audio.voice_mut(id).set_pan(-1.0), [0.8, 0.0]),
        (|audio, id| _ = audio.voice_mut(id).set_pitch(3.0), [0.8, 0.8]),
        (|audio, id| _ = audio.voice_mut(id).pause(), [0.0; 2]),
        (|audio, id| audio.voice_mut(id).stop(), [0.0; 2]),
        (|audio, id| audio.voice_mut(id).fade_out(0.1), [0.0; 2]),
        (|audio, _| audio.set_volume(Group::Effects, 0.5), [0.4, 0.4]),
        (|audio, _| audio.set_volume(Group::Music, 0.0), [0.8, 0.8]),
        (|audio, _| audio.set_master_volume(0.0), [0.0; 2]),
        (|audio, _| audio.pause(Group::Effects), [0.0; 2]),
    ];
    for (number, (change, levels)) in changes.into_iter().enumerate() {
        let mut id = VoiceId(0);
        let heard = record(24, |audio, frame| match frame {
            0 => id = audio.play(&constant(0.8)).with_looping(true).id(),
            3 => change(audio, id),
            14 => {
                audio.voice_mut(id).resume().set_volume(1.0).set_pan(0.0);
                audio.set_master_volume(1.0);
                audio.set_volume(Group::Effects, 1.0);
            }
            _ => {}
        });
        for (side, level) in heard.iter().zip(levels) {
            assert!(
                worst_step(&side[20..]) < 0.003,
                "change {number} steps by {}",
                worst_step(&side[20..])
            );
            assert!(
                (side[13 * FRAME] - level).abs() < 0.001,
                "change {number} gives {}",
                side[13 * FRAME]
            );
            let last = if [5, 6].contains(&number) { 0.0 } else { 0.8 };
            assert!(
                (side[23 * FRAME] - last).abs() < 0.001,
                "change {number} ends at {}",
                side[23 * FRAME]
            );
        }
    }
}

#[test]
fn a_loud_mix_is_turned_down_and_not_clipped_and_then_comes_back() {
    let (loud, soft) = (tone(44_100, 100.0, 1.0, 0.5), tone(44_100, 100.0, 0.1, 0.1));
    let [left, _] = once(150, |audio| {
        (0..20).for_each(|_| _ = audio.play(&loud).with_volume(4.0));
        audio.play(&soft).with_looping(true);
    });
    let (level, clearance) = analyse(&left[2000..20_000], 100.0);
    assert!(
        level > 0.95 && clearance > 50.0 && worst_step(&left[200..20_000]) < 0.02,
        "{level}, {clearance}"
    );
    assert!((peak(&left[140 * FRAME..]) - 0.1).abs() < 0.001);
}

#[test]
fn past_its_voices_the_quietest_gives_way_keeps_time_and_comes_back() {
    let (faint, crowd, mut id) =
        (tone(44_100, 900.0, 0.5, 2.0), tone(44_100, 300.0, 0.03, 0.5), VoiceId(0));
    let [left, _] = record(70, |audio, frame| match frame {
        0 => id = audio.play(&faint).with_volume(0.2).id(),
        10 => (0..1000)
            .for_each(|n| _ = audio.play(&crowd).with_volume(if n % 20 == 0 { 1.0 } else { 0.1 })),
        30 => assert!((audio.position(id).unwrap() - 0.5).abs() < 1e-4),
        _ => {}
    });
    let level = |frame: usize, hertz| analyse(&left[frame * FRAME..][..6 * FRAME], hertz).0;
    assert!(level(2, 900.0) > 0.099 && level(20, 900.0) < 0.001 && level(55, 900.0) > 0.099);
    assert!((level(20, 300.0) - 0.03 * MOST_HEARD as f64).abs() < 0.01);
}

#[test]
fn music_cross_fades_at_an_even_power_and_only_the_last_is_left() {
    let [low, high] = [300.0, 900.0].map(|hertz| Music::from(tone(44_100, hertz, 0.4, 0.1)));
    let mut ids = Vec::new();
    let [left, _] = record(100, |audio, frame| match frame {
        0 => ids.extend([&high, &low].map(|it| audio.play_music(it).id())),
        10 => ids.push(audio.play_music(&high).with_fade(1.0).id()),
        99 => assert_eq!(
            Vec::from_iter(ids.iter().map(|&id| audio.is_playing(id))),
            [false, false, true]
        ),
        _ => {}
    });
    let levels = |frame: usize| {
        [300.0, 900.0].map(|hertz| analyse(&left[frame * FRAME..][..2 * FRAME], hertz).0)
    };
    assert!((0..95).map(levels).all(|[a, b]| (0.39..0.44).contains(&a.hypot(b))));
    assert!(
        levels(3)[1] < 0.001 && levels(39)[0].min(levels(39)[1]) > 0.25 && levels(80)[0] < 0.001
    );
}

/// A tone on a node, heard by a camera at the origin.
fn in_space(
    frames: usize,
    mut change: impl FnMut(&mut Scene, [NodeId; 2], &mut Audio, f32),
) -> [Vec<f64>; 2] {
    let mut scene = Scene::new();
    let (node, camera) =
        (scene.add_node().id(), scene.add_camera(Camera::perspective(1.0, 0.1, 9.0)).id());
    record(frames, |audio, frame| {
        if frame == 0 {
            audio.play(&tone(22_050, 1000.0, 0.5, 0.1)).with_looping(true).at(node);
        }
        change(&mut scene, [node, camera], audio, frame as f32 / 60.0);
        audio.locate(&scene, camera);
    })
}

#[test]
fn a_sound_on_a_node_has_its_distance_and_side_for_the_camera_or_another_listener() {
    let levels = |at: Vec3, turn: f32, ears: Option<Vec3>| {
        let heard = in_space(9, |scene, [node, camera], audio, time| {
            if time == 0.0 {
                scene.node_mut(node).set_position(at);
                scene.node_mut(camera).yaw(turn, Space::World);
                audio.set_listener(ears.map(|at| scene.add_node().set_position(at).id()));
            }
        });
        heard.map(|side| (peak(&side) * 100.0).round())
    };
    assert_eq!(levels(Vec3::NEG_Z * 3.0, 0.0, None), [50.0, 50.0]);
    assert_eq!(levels(Vec3::NEG_Z * 25.0, 0.0, None), [10.0, 10.0]);
    let [far, near] = levels(Vec3::X * 4.0, 0.0, None);
    assert!(near == 50.0 && far < 12.0 && levels(Vec3::Z * 4.0, 0.0, None)[0] < 45.0);
    assert_eq!(levels(Vec3::X * 4.0, std::f32::consts::PI, None), [near, far]);
    assert_eq!(levels(Vec3::X * 400.0, 0.0, Some(Vec3::X * 404.0)), [near, far]);
}

#[test]
fn a_passing_sound_has_its_doppler_shift_a_leap_has_none_and_a_removed_loop_stops() {
    let [left, _] = in_space(120, |scene, [node, _], _, time| {
        _ = scene.node_mut(node).set_position(Vec3::Z * (time - 1.0) * 34.3)
    });
    assert!((pitch(&left[30 * FRAME..55 * FRAME]) - 1000.0 / 0.9).abs() < 3.0);
    assert!((pitch(&left[95 * FRAME..]) - 1000.0 / 1.1).abs() < 3.0);
    let [left, _] = in_space(60, |scene, [node, _], _, time| match time {
        ..0.5 => _ = scene.node_mut(node).set_position(Vec3::Z * (time * 10.0).floor() * 2.0),
        _ => scene.remove(node),
    });
    assert!((pitch(&left[..28 * FRAME]) - 1000.0).abs() < 0.1 && peak(&left[45 * FRAME..]) == 0.0);
}

#[test]
fn a_sound_at_a_node_that_goes_in_the_same_frame_is_heard_from_there() {
    let levels = |is_removed: bool| {
        let mut scene = Scene::new();
        let coin = scene.add_node().set_position(Vec3::X * 20.0).id();
        let camera = scene.add_camera(Camera::perspective(1.0, 0.1, 9.0)).id();
        let heard = record(9, |audio, frame| {
            if frame == 0 {
                audio.play(&tone(22_050, 1000.0, 0.5, 1.0)).at(coin);
                is_removed.then(|| scene.remove(coin));
            }
            audio.locate(&scene, camera);
        });
        heard.map(|side| peak(&side))
    };
    assert_eq!(levels(true), levels(false));
    assert!(levels(true)[1] > 3.0 * levels(true)[0]);
}

#[test]
fn what_a_game_reads_is_the_same_with_and_without_a_mixer_whatever_it_asks() {
    let sounds = [
        tone(8000, 300.0, 0.9, 0.3),
        constant(1.0),
        Sound::from_samples(192_000, 2, &[1.0, -1.0]).unwrap(),
    ];
    let play = |destination| {
        let (mut audio, mut random) =
            (Audio::new(destination).unwrap(), fastrand::Rng::with_seed(9));
        let (mut ids, mut read) = (vec![VoiceId(0)], Vec::new());
        for _ in 0..4000 {
            let number = [random.f32(), random.f32() * 9.0, -1.0, 0.0, f32::NAN, f32::INFINITY]
                [random.usize(..6)];
            let (id, sound) = (
                ids[random.usize(ids.len().saturating_sub(40)..ids.len())],
                &sounds[random.usize(..3)],
            );
            match random.u8(..14) {
                0..3 => {
                    ids.push(audio.play(sound).with_looping(random.bool()).with_pitch(number).id())
                }
                3 => ids.push(
                    audio
                        .play(sound)
                        .with_fade(number)
                        .with_reach(number)
                        .at_point(Vec3::splat(number))
                        .id(),
                ),
                4 => ids.push(audio.play_music(&sound.clone().into()).with_fade(number).id()),
                5 => _ = audio.voice_mut(id).fade_to(number, number).set_pan(number),
                6 => _ = audio.voice_mut(id).pause(),
                7 => _ = audio.voice_mut(id).resume().set_looping(random.bool()),
                8 => audio.voice_mut(id).fade_out(number),
                9 => audio.set_volume(Group::Effects, number),
                _ => audio.advance(random.f32() * 0.004).unwrap(),
            }
            read.push(audio.position(id));
        }
        [Group::Effects, Group::Music].into_iter().for_each(|group| audio.stop(group, 0.0));
        (0..9).for_each(|_| audio.advance(0.02).unwrap());
        assert!(audio.voices.is_empty() && audio.output.is_none_or(|it| it.remote.lent == 0));
        read
    };
    let read = play(Destination::Nowhere);
    assert!(
        read.iter().flatten().count() > 500
            && read == play(Destination::File("/dev/null".as_ref()))
    );
}

#[test]
fn the_mixer_neither_allocates_nor_frees_and_nor_does_a_steady_frame() {
    let (mut mixer, mut remote) = Mixer::new();
    let controls =
        ChannelControls { sides: [Gain::ONE; 2], pitch: Gain::ONE, ..ChannelControls::default() };
    let (_feeder, ring) = rtrb::RingBuffer::new(64);
    let feeds = (0..40)
        .map(|_| Feed::Held(constant(0.5)))
        .chain([Feed::Streamed(ring, constant(0.5).header())]);
    feeds
        .zip(0..)
        .for_each(|(feed, key)| remote.start(Channel::new(key, feed, 0, [Gain::ONE; 2], controls)));
    let (mut out, held) = (vec![[0; 2]; 4000], held_bytes());
    assert_eq!((count_allocations(|| mixer.fill(48_000, &mut out)), held_bytes()), (0, held));
    assert_eq!(std::iter::from_fn(|| remote.take_ended()).count(), 40);

    let (mut player, sound) = (Player::to_file("/dev/null").unwrap(), constant(0.1));
    let mut frame = || {
        (0..9).for_each(|_| _ = player.audio().play(&sound));
        player.advance(0.01).unwrap();
    };
    frame();
    assert_eq!(count_allocations(|| (0..20).for_each(|_| frame())), 0);
}

#[test]
fn a_stream_that_runs_dry_fades_waits_and_goes_on() {
    let (mut mixer, mut remote) = Mixer::new();
    let controls = ChannelControls {
        sides: [Gain::ONE; 2],
        pitch: Gain::ONE,
        is_looping: true,
        ..ChannelControls::default()
    };
    let (mut feeder, ring) = rtrb::RingBuffer::new(4000);
    remote.start(Channel::new(
        0,
        Feed::Streamed(ring, constant(0.5).header()),
        0,
        [Gain::ONE; 2],
        controls,
    ));
    let mut heard = Vec::new();
    for _ in 0..2 {
        (0..1500).for_each(|_| feeder.push([16384; 2]).unwrap());
        let mut out = [[0; 2]; 5120];
        mixer.fill(44_100, &mut out);
        assert!(out[1000] == [16384; 2] && out[5000] == [0; 2]);
        heard.extend(out.map(|it| f64::from(it[0]) / 32768.0));
    }
    assert!(worst_step(&heard[20..]) < 0.003);
}

#[test]
fn samples_that_make_no_sound_are_refused() {
    for (rate, channels, count) in [
        (0, 1, 2),
        (44_100, 0, 2),
        (44_100, 3, 3),
        (44_100, 2, 3),
        (44_100, 1, 0),
        (u32::MAX, 1, 1),
    ] {
        assert!(Sound::from_samples(rate, channels, &vec![0.0; count]).is_err());
    }
    assert!(
        [0.0, -1.0, f32::NAN, 1e9, f32::INFINITY].iter().all(|&seconds| Sound::from_fn(
            seconds,
            |_| 0.0
        )
        .is_err())
    );
}
