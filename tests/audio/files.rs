//! Each format, whole and damaged.

use super::*;
use palmlight::audio::{Music, Player, Sound};
use palmlight::{ErrorKind, Loader};
use std::fs;

const FORMATS: [&str; 4] = ["a.wav", "a.ogg", "a.flac", "a.mp3"];

fn heard(seconds: f32, start: impl FnOnce(&mut palmlight::audio::Audio)) -> [Vec<f32>; 2] {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut player = Player::to_file(&file).unwrap();
    start(player.audio());
    player.advance(seconds).unwrap();
    player.finish().unwrap();
    sides(&fs::read(file).unwrap()[44..])
}

#[test]
#[ignore = "needs sox"]
fn a_tone_in_each_format_rate_and_depth_has_its_pitch_level_and_side_held_or_streamed() {
    let folder = tempfile::tempdir().unwrap();
    for (name, forms) in [
        (
            "a.wav",
            "-r 8000 -b 8, -r 11025 -b 16, -r 96000 -b 24, -b 32, -e float -b 32, -e float -b 64, -e u-law, -e a-law, -e ima-adpcm, -e ms-adpcm",
        ),
        ("a.ogg", "-r 22050, -r 44100, -r 48000 -C 9"),
        ("a.flac", "-r 32000 -b 8, -r 44100 -b 16, -r 192000 -b 24"),
        ("a.mp3", "-r 16000, -r 44100 -C 320, -r 48000 -C -4.2"),
    ] {
        for form in forms.split(", ") {
            let file = tone(&folder, form, name, 1.0);
            let (streamed, sound) = (played(&file), Sound::load(&file).unwrap());
            let [left, right] = &streamed;
            // That is how much sox's own ADPCM encoder leaks from one side to the other.
            let hiss = if form.contains("ima") { 0.03 } else { 0.01 };
            let seen = (cycles(left), level(&left[5000..40_000]), level(right));
            assert!(
                seen.0.abs_diff(1000) <= 4 && (seen.1 - 0.5).abs() < 0.03 && seen.2 < hiss,
                "{name} {form}: {seen:?}"
            );
            assert!(
                streamed == heard(sound.duration(), |audio| _ = audio.play(&sound)),
                "{name} {form}"
            );
        }
    }
}

#[test]
#[ignore = "needs sox"]
fn streamed_music_loops_without_a_step() {
    let folder = tempfile::tempdir().unwrap();
    for (name, form, most) in [
        ("a.wav", "-r 48000", 0.001),
        ("a.flac", "-r 22050", 0.001),
        ("a.ogg", "-r 44100 -C 10", 0.02),
    ] {
        let music = Music::from_bytes(fs::read(tone(&folder, form, name, 0.3)).unwrap()).unwrap();
        let [left, _] = heard(2.0, |audio| _ = audio.play_music(&music));
        assert!(
            cycles(&left) == 2000 && roughness(&left[50..]) < most,
            "{name}: {}",
            roughness(&left[50..])
        );
    }
}

#[test]
#[ignore = "needs sox"]
fn tags_a_wrong_name_a_piped_header_and_surround_sound_are_all_read() {
    let folder = tempfile::tempdir().unwrap();
    for name in FORMATS {
        let bytes = fs::read(tone(&folder, "-r 44100", name, 0.5)).unwrap();
        let mut tagged = [b"ID3\x03\0\0\0\0\x01\0".as_slice(), &[0xff; 128], &bytes].concat();
        if ["a.mp3", "a.flac"].contains(&name) {
            tagged.extend([b"TAG".as_slice(), &[b' '; 125]].concat());
        }
        fs::write(folder.path().join("名前.txt"), tagged).unwrap();
        assert!(
            played(&folder.path().join("名前.txt")) == played(&folder.path().join(name)),
            "{name}"
        );
    }
    let mut piped = fs::read(tone(&folder, "-r 44100 -b 16", "a.wav", 0.5)).unwrap();
    [4, 40].into_iter().for_each(|at| piped[at..at + 4].fill(0xff));
    assert_eq!(Sound::from_bytes(&piped).unwrap().duration(), 0.5);
    // The fifth of six is at the back, on the left.
    sox(folder.path(), "-n -r 48000 -c 6 six.wav synth 0.5 sine 1000 remix 0 0 0 0 1 0");
    let [left, right] = played(&folder.path().join("six.wav"));
    assert!(cycles(&left) == 500 && level(&right) == 0.0);
}

#[test]
#[ignore = "needs sox and prlimit"]
fn an_empty_cut_mislabelled_or_endless_file_gets_its_cause_under_caps() {
    let folder = tempfile::tempdir().unwrap();
    let [wav, ogg, flac, mp3] =
        FORMATS.map(|name| fs::read(tone(&folder, "-r 44100 -b 16", name, 9.0)).unwrap());
    let patched = |bytes: &[u8], at: usize, new: &[u8]| {
        [&bytes[..at], new, &bytes[at + new.len()..]].concat()
    };
    let long_wav =
        patched(&patched(&wav, 4, &[0xf0, 0xff, 0xff, 0xff]), 40, &[0, 0xff, 0xff, 0xff]);
    let mut cases = vec![
        (Vec::new(), "empty"),
        (b"\x89PNG\r\n\x1a\n".to_vec(), "not a WAV"),
        (b"<!DOCTYPE html>".to_vec(), "web page"),
        (patched(&ogg, 28, b"OpusHead"), "Opus"),
        (long_wav, "cut short"),
        (patched(&flac, 21, &[0xff; 5]), "past the limit"),
        (patched(&wav[..44], 40, &[0; 4]), "no samples"),
        (
            [&ogg[..], &sox(folder.path(), "-n -t ogg - synth 0.3 sine 99")].concat(),
            "one after another",
        ),
        (sox(folder.path(), "-n -c 6 -t ogg - synth 0.3 sine 99"), "two channels"),
        (patched(&ogg, ogg.len() * 2 / 3, &[7; 3]), "damaged"),
        (patched(&flac, flac.len() / 2, &[7; 300]), "damaged"),
    ];
    for bytes in [&wav, &ogg, &flac, &mp3] {
        cases.extend(
            [30, bytes.len() / 2 + 7, bytes.len() - 9]
                .map(|length| (bytes[..length].to_vec(), "cut short")),
        );
    }
    for (bytes, cause) in cases {
        fs::write(folder.path().join("bad"), &bytes).unwrap();
        let mut capped = Command::new("prlimit");
        capped.args(["--as=268435456", "--cpu=10"]).arg(built("palmlight").get_program());
        let output = capped
            .args(["play", "bad", "--audio-out", "out.wav"])
            .current_dir(&folder)
            .output()
            .unwrap();
        let held = Sound::from_bytes(&bytes).map(drop).map_err(|error| error.to_string());
        let case = format!("{cause}, {} bytes: {} {held:?}", bytes.len(), said(&output));
        assert!(
            output.status.code() == Some(1)
                && said(&output).contains("bad: ")
                && said(&output).contains(cause),
            "{case}"
        );
        assert!(
            held.is_err_and(|it| it.contains(cause)) && !folder.path().join("out.wav").exists(),
            "{case}"
        );
    }
    let refused = Loader::new().with_memory_limit(1 << 20).sound_from_bytes(&ogg);
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::TooLarge);
}

#[test]
#[ignore = "needs sox"]
fn no_damage_makes_a_reader_panic() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(5));
    let rounds = std::env::var("PROPTEST_CASES").map_or(150, |it| it.parse().unwrap());
    for (name, form) in FORMATS
        .map(|name| (name, "-r 8000"))
        .into_iter()
        .chain([("a.wav", "-r 8000 -e ms-adpcm"), ("a.wav", "-r 8000 -b 24")])
    {
        let whole = fs::read(tone(&folder, form, name, 0.1)).unwrap();
        let refused = (0..rounds).filter(|_| {
            let mut bytes = whole.clone();
            for _ in 0..random.u32(1..4) {
                let reach = if random.bool() { 80 } else { whole.len() };
                bytes[random.usize(..reach)] = [0, 0xff, random.u8(..)][random.usize(..3)];
            }
            Sound::from_bytes(&bytes).is_err()
        });
        assert!(refused.count() > 0, "{name}");
    }
}

#[test]
#[ignore = "needs sox"]
fn ten_minutes_of_music_take_no_more_memory_than_one() {
    let folder = tempfile::tempdir().unwrap();
    let [short, long] = [1, 10].map(|minutes| {
        sox(folder.path(), &format!("-n -r 8000 -c 1 long.ogg synth {minutes}:00 sine 440"));
        let mut command = built("palmlight");
        command.args(["play", "long.ogg", "--audio-out", "/dev/null"]).current_dir(&folder);
        let (mut player, mut most) = (command.spawn().unwrap(), 0);
        // How much of the program's own file is resident varies from run to run, so that is left out.
        while player.try_wait().unwrap().is_none() {
            let status = fs::read_to_string(format!("/proc/{}/status", player.id())).unwrap();
            let own = status.lines().find_map(|line| line.strip_prefix("RssAnon:"));
            most = most.max(own.map_or(0, |it| it.trim_end_matches("kB").trim().parse().unwrap()));
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        assert!(player.wait().unwrap().success() && most > 0u32);
        most
    });
    println!("{short} KiB, and then {long}");
    assert!(long < short + 512, "{short} KiB, and then {long}");
}

#[test]
#[ignore = "needs sox"]
fn a_file_is_not_replaced_by_its_own_mix() {
    let folder = tempfile::tempdir().unwrap();
    let file = tone(&folder, "-r 8000", "a.wav", 0.1);
    let (before, output) = (
        fs::read(&file).unwrap(),
        built("palmlight").arg("play").arg(&file).arg("--audio-out").arg(&file).output(),
    );
    assert!(output.unwrap().status.code() == Some(2) && fs::read(&file).unwrap() == before);
}

#[test]
#[ignore = "needs sox and PALMLIGHT_REFERENCE"]
fn reference_sounds_of_the_kit_are_as_sox_decodes_them() {
    let folder = Path::new(&std::env::var_os("PALMLIGHT_REFERENCE").unwrap()).join("kit/sounds");
    for name in ["break", "coin", "fall", "jump", "land", "walking"] {
        let theirs =
            sides(&sox(&folder, &format!("{name}.ogg -t raw -e signed -b 16 -c 2 -r 44100 -")));
        let sound = Sound::load(folder.join(format!("{name}.ogg"))).unwrap();
        for (ours, theirs) in played(&folder.join(format!("{name}.ogg"))).iter().zip(&theirs) {
            let apart = Vec::from_iter(ours.iter().zip(theirs).map(|(a, b)| a - b));
            let worst = apart.iter().fold(0.0f32, |worst, it| worst.max(it.abs())) * 32768.0;
            println!(
                "{name} at {}: {} of {} frames, {worst} at worst, {}",
                sound.sample_rate(),
                ours.len(),
                theirs.len(),
                level(&apart) / level(theirs)
            );
            // At another rate, two resamplers differ at the top of the range.
            let is_alike = if sound.sample_rate() == 44_100 {
                worst <= 1.0
            } else {
                level(&apart) < level(theirs) * 0.05
            };
            assert!(is_alike && ours.len().abs_diff(theirs.len()) <= 1, "{name}");
        }
    }
}
