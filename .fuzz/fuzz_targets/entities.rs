#![no_main]

use qvmkit_world::{Map, next_token};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let mut rest = text;
    while let Some((_, after)) = next_token(rest) {
        assert!(after.len() < rest.len(), "each token makes progress");
        rest = after;
    }
    if let Ok(map) = Map::parse(&qvmkit_fuzz::arena_with_lump(0, text)) {
        for entity in map.entities() {
            std::hint::black_box((entity.get("classname"), entity.origin(), entity.yaw()));
        }
    }
});
