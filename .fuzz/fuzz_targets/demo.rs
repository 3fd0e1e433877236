#![no_main]

use qvmkit_protocol::{DemoReader, DemoWriter};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let mut writer = DemoWriter::default();
    DemoReader::new(file).flatten().for_each(|message| writer.add(&message));
    std::hint::black_box(writer.finish());
});
