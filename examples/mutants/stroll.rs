//! A long random match, which owes nothing to the default one.

use fastrand::Rng;
use qvmkit_syscalls::Level;

const VISITS_PER_STATION: usize = 2;
const STEPS_PER_VISIT: usize = 8;

/// The text of a scenario that blunders about at every station of the arena, and then in each
/// state that cheats can bring about.
pub(crate) fn scenario() -> String {
    let mut rng = Rng::with_seed(0);
    let mut text = String::from(
        "version = 1\narm = ['give all', 'give Grappling Hook']\n\
         cvars = { sv_cheats = 1, cg_optimizePrediction = 0, cg_draw2D = 0, cg_marks = 0 }\n",
    );
    let entities = Level::arena().map().entities();
    let stations = entities.iter().filter(|entity| entity.get("classname") == Some("info_notnull"));
    for station in stations.filter_map(|station| station.get("targetname")) {
        for _ in 0..VISITS_PER_STATION {
            let place = format!(
                "at = '{station}'\noffset = [{}, {}, 0]",
                rng.i32(150..225),
                rng.i32(-100..100)
            );
            text += &scene(&mut rng, &place, "", "");
        }
    }
    text += &scene(&mut rng, "at = 'bounce'\nweapons = 'all'", "", "'attack'");
    text += &scene(&mut rng, "at = 'wall'\ncvars = { pmove_fixed = 1 }", "", "");
    for command in ["noclip", "noclip", "give Speed", "give Flight", "kill", "team spectator"] {
        text += &scene(&mut rng, "at = 'wall'", command, "");
    }
    text
}

fn scene(rng: &mut Rng, keys: &str, command: &str, button: &str) -> String {
    let mut steps = format!("{{ ms = 50 }}, {{ command = '{command}' }}");
    for _ in 0..STEPS_PER_VISIT {
        let any = rng.i32(-127..=127);
        let mut pick = |choices: &[i32]| choices[rng.usize(..choices.len())];
        let forward = pick(&[127, 127, 127, 127, 0, -127, any]);
        let right = pick(&[0, 0, 0, 127, -127, any]);
        let up = pick(&[0, 0, 0, 127, 127, -127, any]);
        let (ms, yaw, pitch) = (rng.i32(50..400), rng.i32(-40..40), rng.i32(-60..60));
        steps += &format!(
            ", {{ ms = {ms}, forward = {forward}, right = {right}, up = {up}, yaw = {yaw}, \
             pitch = {pitch}, buttons = [{button}] }}"
        );
    }
    format!("[[scene]]\nname = 'stroll'\n{keys}\nsteps = [{steps}]\n")
}
