//! The guest's half of `screen.sh`. It takes the screen and the console of the machine it runs on.
//!
//! `screen_probe state` prints the state of the console that is on the screen.
//! `screen_probe play [stall]` shows four colours, and prints each third frame's number.
//! `screen_probe end HOW` shows them, prints the console's state, and ends that way.

use palmlight::{App, Camera, Color, Geometry, Material, Mesh, Scene, Topology, Vec3};
use std::{env, fs::File, hint::black_box, os::fd::AsRawFd, process, thread, time::Duration};

fn console_state() -> String {
    let console = File::open("/dev/tty0").unwrap();
    // KDGETMODE, VT_GETMODE and KDGKBMODE.
    let [mode, switching, keyboard] = [0x4B3B, 0x5601, 0x4B44].map(|request| {
        let mut answer = [0_u8; 8];
        // SAFETY: none of them writes more than eight bytes.
        assert_eq!(unsafe { libc::ioctl(console.as_raw_fd(), request, &mut answer) }, 0);
        usize::from(answer[0])
    });
    let keyboard = ["raw", "keys", "raw", "keys", "off"][keyboard];
    format!("{} {} {keyboard}", ["text", "graphics"][mode], ["auto", "process"][switching])
}

fn overflow(depth: u32) -> u32 {
    if black_box(true) { overflow(black_box([depth; 64])[0]) + black_box(1) } else { 0 }
}

fn end(how: &str) {
    println!("{}", console_state());
    // SAFETY: the process is meant to die of these.
    unsafe {
        match how {
            "return" => {}
            "exit" => process::exit(3),
            "panic" => panic!("as asked"),
            "abort" => process::abort(),
            "fault" => black_box(16 as *mut u8).write_volatile(0),
            "overflow" => _ = overflow(0),
            signal => {
                libc::kill(libc::getpid(), signal.parse().unwrap());
                thread::sleep(Duration::from_secs(5));
            }
        }
    }
}

fn main() -> palmlight::Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    if arguments == ["state"] {
        println!("{}", console_state());
        return Ok(());
    }
    let mut app = App::open("screen probe")?;
    let mut scene = Scene::new();
    // Squares of 50 pixels in the bottom left corner: red and green, under blue and white.
    for (at, color) in [Color::RED, Color::GREEN, Color::BLUE, Color::WHITE].into_iter().enumerate()
    {
        let origin = Vec3::new((at % 2) as f32, (at / 2) as f32, 0.0);
        let corners =
            [Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Y, Vec3::Y].map(|it| (origin + it) * 50.0);
        let square = Geometry::new(Topology::Triangles, corners).with_indices([0, 1, 2, 0, 2, 3]);
        scene.add_mesh(&Mesh::new(square)?, &Material::unlit(color));
    }
    let camera = scene.add_camera(Camera::two_d()).id();
    let mut frames = 0;
    while let Some(mut frame) = app.next_frame()? {
        frame.draw(&mut scene, camera)?;
        frames += 1;
        match arguments[..] {
            ["end", how] if frames == 3 => {
                end(how);
                break;
            }
            ["play", ..] if frames % 3 == 0 => println!("{frames}"),
            _ => {}
        }
        if arguments == ["play", "stall"] && frames == 3 {
            thread::sleep(Duration::MAX);
        }
    }
    Ok(())
}
