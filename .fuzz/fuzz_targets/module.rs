#![no_main]

use qvmkit_mods::ModuleKind;
use qvmkit_vm::{Image, Module};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if let Ok(module) = Module::parse(file) {
        assert_eq!(Image::parse(&module.image().to_bytes()).as_ref(), Ok(module.image()));
        std::hint::black_box(ModuleKind::of(&module));
        qvmkit_fuzz::run(&module);
    }
});
