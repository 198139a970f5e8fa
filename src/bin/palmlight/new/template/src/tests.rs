use super::*;

#[test]
fn coins_and_options_are_there_at_the_next_start() -> Result<()> {
    let mut app = App::open(palmlight::Config::for_test().with_frames(110))?;
    let mut game = Game::new(&mut app)?;
    let coins = game.world.coins_left();
    // Each line has a frame's number: run, jump, pause, and turn the music down.
    app.play_script("5 press key:w \n 65 press key:space \n 95 tap key:escape")?;
    app.play_script("100 tap key:down \n 105 tap key:left")?;
    while let Some(mut frame) = app.next_frame()? {
        game.play(&mut frame)?;
    }
    let next = Game::new(&mut app)?;
    assert_eq!(next.world.coins_left(), coins - 3);
    assert!(next.menu.slider(Row::Music) < Some(0.65));
    Ok(())
}
