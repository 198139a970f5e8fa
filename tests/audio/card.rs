//! The sound card: ALSA itself writing to a file, and a stand-in that goes wrong.

use super::support::{stand_in, xvfb};
use super::*;
use std::fs;

struct Card(TempDir);

impl Card {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::rename(stand_in("alsa", folder.path()), folder.path().join("libasound.so.2")).unwrap();
        Self(folder)
    }

    fn run(&self, command: &mut Command, fault: &str) -> Output {
        ["log", "sound"].iter().for_each(|name| fs::write(self.0.path().join(name), "").unwrap());
        command
            .env("LD_LIBRARY_PATH", self.0.path())
            .env("CARD", self.0.path())
            .env("FAULT", fault)
            .output()
            .unwrap()
    }

    fn log(&self) -> String {
        fs::read_to_string(self.0.path().join("log")).unwrap()
    }

    fn left(&self) -> Vec<f32> {
        let [left, _] = sides(&fs::read(self.0.path().join("sound")).unwrap());
        left
    }
}

#[test]
#[ignore = "needs sox and libasound"]
fn alsa_itself_gets_the_whole_sound_and_a_device_that_never_waits_is_not_flooded() {
    let folder = tempfile::tempdir().unwrap();
    let settings = "pcm.!default { type file; slave.pcm { type null }; file out.raw; format raw }";
    fs::write(folder.path().join("asound.conf"), settings.replace("out.raw", "\"out.raw\""))
        .unwrap();
    let mut play = built("palmlight");
    play.arg("play").arg(tone(&folder, "-r 44100", "a.wav", 1.0)).current_dir(&folder);
    let output = play.env("ALSA_CONFIG_PATH", folder.path().join("asound.conf")).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{}", said(&output));
    let [left, right] = sides(&fs::read(folder.path().join("out.raw")).unwrap());
    assert!(cycles(&left) == 1000 && level(&right) == 0.0 && left.len() < 30 * RATE);
}

#[test]
#[ignore = "needs sox and a C compiler"]
fn an_underrun_or_a_suspend_loses_nothing_and_a_long_buffer_is_not_filled() {
    let card = Card::new();
    let file = tone(&card.0, "-r 44100", "a.wav", 0.6);
    for (fault, buffer) in
        [("underrun", None), ("suspend", None), ("underrun", Some(("BUFFER", "4096")))]
    {
        let output = card.run(built("palmlight").arg("play").arg(&file).envs(buffer), fault);
        assert!(output.status.success() && output.stderr.is_empty(), "{}", said(&output));
        let delay: u32 = card.log().rsplit_once("delay_ms ").unwrap().1.trim().parse().unwrap();
        assert!(
            card.log().contains("recover") && cycles(&card.left()) == 600 && delay < 50,
            "{fault}: {}",
            card.log()
        );
    }
}

#[test]
#[ignore = "needs Mesa, Xvfb and a C compiler"]
fn a_game_runs_on_and_says_so_once_without_a_card_and_is_heard_when_one_comes() {
    let (card, (_server, display)) = (Card::new(), xvfb());
    let play = |example: &str, fault| {
        let mut game = built(&format!("examples/{example}"));
        game.env("DISPLAY", &display)
            .env("PALMLIGHT_DISPLAY", "x11")
            .env("PALMLIGHT_SIZE", "64x48");
        let output =
            card.run(game.env("PALMLIGHT_MAX_FPS", "20").env("PALMLIGHT_FRAMES", "70"), fault);
        assert!(output.status.success(), "{}", said(&output));
        said(&output).matches("sound card").count()
    };
    for (fault, complaints) in [("busy", 1), ("hang", 0)] {
        assert!(play("sound", fault) == complaints && card.left().is_empty(), "{fault}");
    }
    for fault in ["absent", "unplug"] {
        assert!(play("sound", fault) == 1 && card.log().contains("default 2"), "{fault}");
        assert!(level(&card.left()[RATE / 2..]) > 0.05, "{fault}");
    }
    assert!(play("cube", "") == 0 && card.log().is_empty());
}

#[test]
#[ignore = "needs sox and a C compiler"]
fn doctor_describes_a_card_and_doctor_and_play_say_why_there_is_none() {
    let card = Card::new();
    let doctor = |fault| {
        serde_json::from_slice::<serde_json::Value>(
            &card.run(built("palmlight").args(["doctor", "--json"]), fault).stdout,
        )
        .unwrap()
    };
    assert_eq!(doctor("")["sound"], "ALSA default: 44100 Hz, 40 ms of delay");
    for (fault, cause) in [("busy", "busy"), ("hang", "does not answer")] {
        let report = doctor(fault);
        assert!(report["sound"].is_null() && report["problems"].to_string().contains(cause));
        let output =
            card.run(built("palmlight").arg("play").arg(tone(&card.0, "", "a.wav", 0.1)), fault);
        assert!(
            output.status.code() == Some(1) && said(&output).contains(cause),
            "{}",
            said(&output)
        );
    }
}
