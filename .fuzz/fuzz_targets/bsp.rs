#![no_main]

use arbitrary::Arbitrary;
use qvmkit_world::{AreaPortals, Bounds, Contents, Map, Shape, Sweep, Vec3, arena};

const LUMPS: usize = 17;

/// Replaces one word of a lump or, past the last lump, of the header.
#[derive(Arbitrary, Debug)]
struct Edit {
    lump: u8,
    word: u16,
    value: Value,
}

#[derive(Arbitrary, Debug)]
enum Value {
    Small(i8),
    Any(i32),
    Float(f32),
}

libfuzzer_sys::fuzz_target!(|input: (Vec<Edit>, [[i16; 3]; 2])| {
    let (edits, ends) = input;
    let mut bsp = arena::bsp().to_vec();
    edits.iter().for_each(|edit| apply(edit, &mut bsp));
    let Ok(map) = Map::parse(&bsp) else { return };
    let [start, end] = ends.map(|point| Vec3::from(point.map(|unit| f32::from(unit) / 8.0)));
    let mut sweep = Sweep::ray(start, end, Contents::ALL);
    for model in (0..map.model_count().min(8)).filter_map(|index| map.model(index)) {
        sweep.bounds = sweep.bounds.grown(model.index() as f32 * 8.0);
        std::hint::black_box((
            map.trace(&sweep, Shape::Model(model)),
            map.contents_at(end, Shape::Model(model)),
        ));
    }
    let eye = map.leaf_at(start);
    for leaf in map.leaves_touching(Bounds::POINT.grown(500.0).shifted(end)).take(128) {
        std::hint::black_box(leaf.cluster.map(|cluster| map.sees(eye.cluster, cluster)));
    }
    std::hint::black_box(AreaPortals::new(&map).hidden_from(eye.area));
});

fn apply(edit: &Edit, bsp: &mut [u8]) {
    let word = |at: usize| u32::from_le_bytes(*arena::bsp()[at..].first_chunk().unwrap()) as usize;
    let (start, len) = match usize::from(edit.lump) % (LUMPS + 1) {
        LUMPS => (0, qvmkit_fuzz::lump_entry(LUMPS)),
        lump => (word(qvmkit_fuzz::lump_entry(lump)), word(qvmkit_fuzz::lump_entry(lump) + 4)),
    };
    let bytes = match edit.value {
        Value::Small(value) => i32::from(value).to_le_bytes(),
        Value::Any(value) => value.to_le_bytes(),
        Value::Float(value) => value.to_le_bytes(),
    };
    if let Some(index) = usize::from(edit.word).checked_rem(len / 4) {
        bsp[start + 4 * index..][..4].copy_from_slice(&bytes);
    }
}
