#![no_main]

use qvmkit_compiler::{MemoryFiles, Options, Project};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    for name in [
        "qvm.toml",
        "game/game.q3asm",
        "Makefile",
        "CMakeLists.txt",
        "game/game.bat",
        "game/game.sh",
    ] {
        let sources =
            ["game/main.c", "game/traps.asm", "cgame/main.c", "cgame/traps.asm", "shared/a.c"];
        let mut files = MemoryFiles::from_iter(sources.map(|path| (path, "")));
        files.insert(name, text);
        match Project::find(&files, &Options::new()) {
            Ok(project) => _ = std::hint::black_box(project.warnings().to_string()),
            Err(errors) => assert!(errors.is_bad_input() && errors.to_string().contains("error")),
        }
    }
});
