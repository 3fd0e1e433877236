//! Queries on the built-in arena, whose geometry is known.

use qvmkit_world::{
    Area, Bounds, Cluster, Contents, Hull, Map, Placement, Shape, SurfaceFlags, Sweep, Trace, Vec3,
    arena,
};

const PLAYER: Bounds = Bounds::new(Vec3::new(-15.0, -15.0, -24.0), Vec3::new(15.0, 15.0, 32.0));
const CUBE: Bounds = Bounds::new(Vec3::splat(-10.0), Vec3::splat(10.0));

fn arena() -> Map {
    Map::parse(arena::bsp()).unwrap()
}

fn station(map: &Map, name: &str) -> Vec3 {
    let entities = map.entities();
    entities.iter().find(|e| e.get("targetname") == Some(name)).unwrap().origin().unwrap()
}

fn player(start: Vec3, end: Vec3) -> Sweep {
    let mask = Contents::SOLID | Contents::PLAYER_CLIP | Contents::BODY;
    Sweep { start, end, bounds: PLAYER, mask, hull: Hull::Box }
}

/// Moves a player straight ahead from a station. The trace's end is relative to the station.
fn walk(name: &str, hull: Hull) -> Trace {
    let map = arena();
    let start = station(&map, name) + Vec3::Z;
    let trace = map.trace(&Sweep { hull, ..player(start, start + Vec3::X * 1024.0) }, Shape::WORLD);
    Trace { end: trace.end - start, ..trace }
}

#[test]
fn every_station_has_room_to_stand_and_a_clear_run_up() {
    let map = arena();
    let mut stations = map.entities();
    stations.retain(|entity| entity.get("classname") == Some("info_notnull"));
    assert!(stations.len() > 50);
    for station in stations {
        let start = station.origin().unwrap() + Vec3::Z;
        let ahead = map.trace(&player(start, start + Vec3::X * 224.0), Shape::WORLD);
        let below = map.trace(&player(start, start - Vec3::Z * 2.0), Shape::WORLD);
        assert!(!ahead.start_solid && ahead.fraction == 1.0, "{station:?}");
        assert_eq!((below.plane.normal, below.fraction), (Vec3::Z, 0.4375), "{station:?}");
        let leaf = map.leaf_at(start);
        assert_eq!((leaf.cluster, leaf.area), (Some(Cluster(0)), Some(Area(0))));
    }
}

#[test]
fn the_range_is_clear_to_the_far_wall() {
    let map = arena();
    let start = station(&map, "range");
    let shot = map.trace(&Sweep::ray(start, start + Vec3::X * 8192.0, Contents::ALL), Shape::WORLD);
    assert_eq!(shot.end.x, 4095.875);
}

#[test]
fn a_box_stops_an_eighth_short_of_a_wall() {
    let trace = walk("wall", Hull::Box);
    assert_eq!(trace.end, Vec3::X * (256.0 - 15.0 - 0.125));
    assert_eq!((trace.plane.normal, trace.contents), (Vec3::NEG_X, Contents::SOLID));
    assert_eq!((trace.plane.kind(), trace.plane.sign_bits()), (3, 1));
}

#[test]
fn a_capsule_gets_nearer_to_a_slanted_wall_than_a_box() {
    let (square, round) = (walk("wall_slanted", Hull::Box), walk("wall_slanted", Hull::Capsule));
    let gain = round.end.x - square.end.x;
    assert!((gain - (30.0 - 15.0 * 2.0_f32.sqrt())).abs() < 0.01, "{gain}");
}

#[test]
fn masks_and_materials_are_honoured() {
    let map = arena();
    assert_eq!(walk("player_clip", Hull::Box).contents, Contents::PLAYER_CLIP);
    assert_eq!(walk("sky", Hull::Box).surface, SurfaceFlags::NO_IMPACT);
    let start = station(&map, "player_clip");
    let shot = Sweep::ray(start, start + Vec3::X * 512.0, Contents::SOLID);
    assert_eq!(map.trace(&shot, Shape::WORLD).fraction, 1.0);

    let pool = station(&map, "lava") + Vec3::X * 400.0;
    assert_eq!(map.contents_at(pool.with_z(63.0), Shape::WORLD), Contents::LAVA);
    assert_eq!(map.contents_at(pool.with_z(65.0), Shape::WORLD), Contents::NONE);
}

#[test]
fn a_patch_stops_rays_and_boxes_from_the_front_only() {
    let map = arena();
    // Just above the middle of the curve, where it rises at 45 degrees.
    let on_curve = station(&map, "curve").with_z(97.0) + Vec3::X * 545.0;
    let (front, back) = (on_curve - Vec3::X * 100.0, on_curve + Vec3::X * 100.0);
    let trace = |sweep| map.trace(&sweep, Shape::WORLD);
    assert!(trace(Sweep::ray(front, back, Contents::SOLID)).end.distance(on_curve) < 1.0);
    assert!(trace(player(front, back)).end.x < on_curve.x - 15.0);
    assert_eq!(trace(Sweep::ray(back, front, Contents::SOLID)).fraction, 1.0);
    assert!(trace(player(on_curve, on_curve)).all_solid);
    assert!(!trace(player(front, front)).start_solid);
}

#[test]
fn a_move_out_of_a_solid_only_starts_solid() {
    let map = arena();
    let leaving = map.trace(&player(Vec3::ZERO, Vec3::Z * 64.0), Shape::WORLD);
    assert_eq!((leaving.start_solid, leaving.all_solid, leaving.fraction), (true, false, 1.0));
    let staying = map.trace(&player(Vec3::ZERO, Vec3::X), Shape::WORLD);
    assert_eq!((staying.start_solid, staying.all_solid, staying.fraction), (true, true, 0.0));
}

#[test]
fn models_turn_and_boxes_do_not() {
    let map = arena();
    let entities = map.entities();
    let slab = entities.iter().find(|e| e.get("classname") == Some("func_rotating")).unwrap();
    let slab = map.model(slab.get("model").unwrap()[1..].parse().unwrap()).unwrap();
    let placement = Placement { origin: Vec3::X * 500.0, angles: Vec3::new(90.0, 0.0, 0.0) };
    let shot = Sweep::ray(Vec3::ZERO, Vec3::X * 1000.0, Contents::ALL);

    let on_edge = map.trace_placed(&shot, Shape::Model(slab), placement);
    assert!(on_edge.end.abs_diff_eq(Vec3::X * 495.875, 0.001), "{on_edge:?}");
    assert!(on_edge.plane.normal.abs_diff_eq(Vec3::NEG_X, 0.000_001));
    let high = placement.origin + Vec3::Z * 100.0;
    assert_eq!(map.contents_at_placed(high, Shape::Model(slab), placement), Contents::SOLID);

    let tall = Bounds::new(CUBE.mins, CUBE.maxs.with_z(200.0));
    let body = map.trace_placed(&shot, Shape::Box(tall), placement);
    assert_eq!((body.end.x, body.contents), (489.875, Contents::BODY));
}

#[test]
fn capsules_are_round() {
    let map = arena();
    let pillar = Shape::Capsule(Bounds::new(CUBE.mins.with_z(-30.0), CUBE.maxs.with_z(30.0)));
    let shoot = |from, to| map.trace(&Sweep::ray(from, to, Contents::BODY), pillar);
    let side = shoot(Vec3::new(50.0, 50.0, 15.0), Vec3::Z * 15.0);
    assert!((side.end.truncate().length() - 10.125).abs() < 0.001);
    assert!(side.plane.normal.abs_diff_eq(Vec3::new(1.0, 1.0, 0.0).normalize(), 0.001));
    assert!(shoot(Vec3::Z * 100.0, Vec3::ZERO).end.abs_diff_eq(Vec3::Z * 30.125, 0.001));
    assert_eq!(shoot(Vec3::new(9.0, 9.0, 100.0), Vec3::new(9.0, 9.0, -100.0)).fraction, 1.0);
    assert!(shoot(Vec3::Z * 29.0, Vec3::Z * 29.0).all_solid);
    assert_eq!(map.contents_at(Vec3::new(9.0, 0.0, 29.0), pillar), Contents::NONE);
}

#[test]
fn a_box_around_everything_touches_each_leaf_once() {
    let map = arena();
    assert_eq!(map.leaves_touching(Bounds::POINT.grown(5000.0)).count(), 64);
    assert_eq!(map.leaves_touching(CUBE).count(), 4);
}

#[test]
fn a_turned_model_is_met_at_its_farthest_corner() {
    let map = arena();
    let entities = map.entities();
    let slab = entities.iter().find(|e| e.get("classname") == Some("func_rotating")).unwrap();
    let slab = map.model(slab.get("model").unwrap()[1..].parse().unwrap()).unwrap();
    let corner = map.model_bounds(slab).maxs.truncate() - 1.0;
    let yaw = -corner.to_angle().to_degrees();
    let placement = Placement { origin: Vec3::ZERO, angles: Vec3::Y * yaw };
    let meets = |x: f32| {
        let tall = Bounds::new(Vec3::new(-40.0, -1.0, -200.0), Vec3::new(40.0, 1.0, 200.0));
        let ray = Sweep::ray(Vec3::new(x, -900.0, 0.0), Vec3::new(x, 900.0, 0.0), Contents::ALL);
        let fraction = |sweep| map.trace_placed(&sweep, Shape::Model(slab), placement).fraction;
        [fraction(ray) < 1.0, fraction(Sweep { bounds: tall, ..ray }) < 1.0]
    };
    let answers = [-2.0, 20.0, 400.0].map(|beyond| meets(corner.length() + beyond));
    assert_eq!(answers, [[true, true], [false, true], [false, false]]);
}
