//! Damaged and hostile maps, made from the arena.

use bytemuck::{Pod, Zeroable};

use super::format::{self, File, Int, Lump, Span, Vector};
use crate::limits::{self, Limit};
use crate::{Bounds, Contents, Hull, Map, MapError, Placement, Shape, Sweep, Vec3, arena};

/// The arena with the records of one lump changed.
fn edited<T: Pod>(bsp: &[u8], lump: Lump, edit: impl FnOnce(&mut Vec<T>)) -> Vec<u8> {
    let file = File::parse(bsp).unwrap();
    let mut records = file.records::<T>(lump).unwrap().to_vec();
    edit(&mut records);
    file.with(lump, &records).to_bytes()
}

fn error_after<T: Pod>(lump: Lump, edit: impl FnOnce(&mut Vec<T>)) -> MapError {
    Map::parse(&edited(arena::bsp(), lump, edit)).unwrap_err()
}

fn over(limit: Limit) -> MapError {
    limit.check(usize::MAX).unwrap_err()
}

/// Asks one question of each kind, each of which covers the whole map.
fn explore(map: &Map, corner: Vec3) {
    let shapes = (0..map.model_count()).map(|index| Shape::Model(map.model(index).unwrap()));
    let bounds = Bounds::new(-corner, corner);
    for shape in shapes.take(2).chain([Shape::Box(bounds), Shape::Capsule(bounds)]) {
        let ray = Sweep::ray(-corner, corner, Contents::ALL);
        map.trace(&ray, shape);
        map.trace(&Sweep { bounds, end: ray.start, ..ray }, shape);
        let placement = Placement { origin: Vec3::ONE, angles: corner };
        map.trace_placed(&Sweep { bounds, hull: Hull::Capsule, ..ray }, shape, placement);
        map.contents_at(corner, shape);
    }
    for leaf in map.leaves_touching(bounds) {
        leaf.cluster.inspect(|&cluster| _ = map.sees(leaf.cluster, cluster));
    }
}

#[test]
fn files_of_other_kinds_are_named() {
    assert_eq!(Map::parse(b"").unwrap_err(), MapError::NotAMap);
    assert_eq!(Map::parse(b"PK\x03\x04").unwrap_err(), MapError::NotAMap);
    let quake2 = [b"IBSP\x26\0\0\0", &arena::bsp()[8..]].concat();
    assert_eq!(Map::parse(&quake2).unwrap_err(), MapError::Version(38));
}

#[test]
fn a_map_cut_anywhere_is_refused() {
    for length in (4..arena::bsp().len()).step_by(7) {
        let error = Map::parse(&arena::bsp()[..length]).unwrap_err();
        assert!(matches!(error, MapError::Truncated(_)), "{length}: {error}");
    }
}

#[test]
fn bad_references_are_named() {
    let error = error_after::<format::Side>(Lump::Sides, |sides| sides[9].shader = Int::new(99));
    assert!(error.to_string().starts_with("the map is corrupt: it refers to number 99 of its "));
    let error = error_after::<format::Model>(Lump::Models, Vec::clear);
    assert_eq!(error, MapError::BadIndex { section: "models", index: 0, count: 0 });
    let error = error_after::<u8>(Lump::Planes, |bytes| bytes.push(0));
    assert_eq!(error, MapError::PartialRecord("planes"));
    let error = error_after::<format::Brush>(Lump::Brushes, |all| all[0].sides = Span::new(0, 5));
    assert_eq!(error, MapError::OpenBrush(5));
    let error = error_after::<format::Surface>(Lump::Surfaces, |all| all[0].width = Int::new(2));
    assert_eq!(error, MapError::PatchSize(2, 3));
    let error = error_after::<Int>(Lump::Visibility, |words| words.extend([Int::new(8); 3]));
    assert_eq!(error, MapError::Truncated("visibility table"));
}

#[test]
fn cycles_and_shared_nodes_are_refused() {
    let error = error_after::<format::Node>(Lump::Nodes, |nodes| nodes[3].back = Int::new(0));
    assert_eq!(error, MapError::NotATree(0));
    let error = error_after::<format::Node>(Lump::Nodes, |nodes| nodes[0].back = nodes[0].front);
    assert_eq!(error, MapError::NotATree(1));
}

#[test]
fn the_deepest_tree_allowed_can_be_walked() {
    let chain = |depth: usize| {
        edited::<format::Node>(arena::bsp(), Lump::Nodes, |nodes| {
            let leaf = Int::new(!0);
            let node = |front| format::Node { front, back: leaf, ..nodes[0] };
            *nodes = (1..depth as i32).map(Int::new).chain([leaf]).map(node).collect();
        })
    };
    let map = Map::parse(&chain(limits::TREE_DEPTH.most)).unwrap();
    assert_eq!(map.leaves_touching(Bounds::POINT.grown(1.0)).count(), limits::TREE_DEPTH.most + 1);
    explore(&map, Vec3::splat(100.0));
    let error = Map::parse(&chain(limits::TREE_DEPTH.most + 1)).unwrap_err();
    assert_eq!(error, over(limits::TREE_DEPTH));
}

#[test]
fn small_files_that_describe_huge_maps_are_refused() {
    let long_list = edited(arena::bsp(), Lump::LeafBrushes, |all| all.resize(1 << 16, Int::new(0)));
    let listing_all = |leaves: usize| {
        let leaf = format::Leaf { brushes: Span::new(0, 1 << 16), ..Zeroable::zeroed() };
        edited(&long_list, Lump::Leaves, |all| *all = vec![leaf; leaves])
    };
    assert_eq!(Map::parse(&listing_all(1 << 12)).unwrap_err(), over(limits::LISTINGS));

    let many_sided = edited::<format::Brush>(&listing_all(64), Lump::Brushes, |all| {
        all[0].sides = Span::new(0, 500);
    });
    assert_eq!(Map::parse(&many_sided).unwrap_err(), over(limits::TRACE_WORK));

    let error = error_after::<format::Vertex>(Lump::Vertices, |all| {
        all[1].position = Vector::new(Vec3::splat(1e9));
    });
    assert_eq!(error, over(limits::PATCH_SIDE));
    let repeated = |all: &mut Vec<format::Surface>| {
        let (width, height) = (Int::new(129), Int::new(129));
        *all = vec![format::Surface { width, height, ..all[0] }; 1000];
    };
    let enough_points = edited::<format::Vertex>(arena::bsp(), Lump::Vertices, |all| {
        *all = vec![all[0]; 129 * 129]
    });
    let error = Map::parse(&edited(&enough_points, Lump::Surfaces, repeated)).unwrap_err();
    assert_eq!(error, over(limits::PATCH_POINTS));
    let error = error_after::<format::Leaf>(Lump::Leaves, |all| all[0].area = Int::new(256));
    assert_eq!(error, over(limits::AREAS));
}

#[test]
fn no_damaged_word_causes_a_panic() {
    let values = [-1, -2, 0, 1, 1000, i32::MAX, i32::MIN, f32::INFINITY.to_bits().cast_signed()];
    let (mut loaded, mut refused) = (0, 0);
    for (at, value) in (0..arena::bsp().len()).step_by(4).zip(values[..7].iter().cycle()) {
        // The header and the patch, at the two ends, get every value; the rest take turns.
        let is_dense = at < 144 || at + 512 > arena::bsp().len();
        for value in if is_dense { &values[..] } else { std::slice::from_ref(value) } {
            let mut bsp = arena::bsp().to_vec();
            bsp[at..at + 4].copy_from_slice(&value.to_le_bytes());
            match Map::parse(&bsp) {
                Ok(map) => {
                    explore(&map, Vec3::new(4000.0, 3000.0, 50.0));
                    loaded += 1;
                }
                Err(_) => refused += 1,
            }
        }
    }
    assert!(loaded > 1000 && refused > 1000, "{loaded} loaded, {refused} refused");
}

#[test]
fn questions_that_are_not_numbers_get_an_answer() {
    let map = Map::parse(arena::bsp()).unwrap();
    for value in [f32::NAN, f32::INFINITY, f32::MAX, f32::MIN] {
        explore(&map, Vec3::splat(value));
        let trace = map.trace(&Sweep::ray(Vec3::Z, Vec3::X * value, Contents::ALL), Shape::WORLD);
        assert!((0.0..=1.0).contains(&trace.fraction), "{value}: {trace:?}");
    }
}
