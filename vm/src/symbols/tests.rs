use super::*;

const MAP: &str = include_str!("../../../testdata/lcc/static_init.map");

fn image() -> Image {
    Image::parse(include_bytes!("../../../testdata/lcc/static_init.qvm")).unwrap()
}

fn with_lines() -> Symbols {
    let mut symbols = Symbols::from_map(MAP, &image()).unwrap();
    symbols.add_line(CodeAddress(0), Some(("my mod/main.c", 7)));
    symbols.add_line(CodeAddress(10), Some(("other.h", 2)));
    symbols.add_line(CodeAddress(20), None);
    symbols.add_literals(Address(200), 12);
    symbols
}

#[test]
fn a_map_names_functions_traps_and_variables() {
    let symbols = Symbols::from_map(MAP, &image()).unwrap();
    assert_eq!(symbols.function(CodeAddress(0x151)), Some("test"));
    assert_eq!(symbols.trap(106), Some("sqrt"));
    assert_eq!(symbols.variable(Address(0x1d)), Some(("middle", 1)));
}

#[test]
fn a_map_of_another_build_is_not_believed() {
    for (before, after) in [
        ("151 test", "152 test"),
        ("10214 _stackEnd", "10218 _stackEnd"),
        ("7c colours", "17c colours"),
    ] {
        assert_eq!(
            Symbols::from_map(&MAP.replace(before, after), &image()),
            Err(SymbolsError::OtherBuild)
        );
    }
}

#[test]
fn a_debug_file_reads_back() {
    let symbols =
        Symbols::from_debug_file(&with_lines().to_debug_file(&image()), &image()).unwrap();
    assert_eq!(symbols, with_lines());
    let line = |at| symbols.line(CodeAddress(at)).map(SourceLine::to_string);
    assert_eq!(
        [line(9), line(10), line(20)],
        [Some("my mod/main.c:7".into()), Some("other.h:2".into()), None]
    );
}

#[test]
fn a_debug_file_fits_one_build_and_one_version() {
    let (text, mut changed) = (with_lines().to_debug_file(&image()), image());
    changed.lit[0] ^= 1;
    assert_eq!(Symbols::from_debug_file(&text, &changed), Err(SymbolsError::OtherBuild));
    let read = |text: &str| Symbols::from_debug_file(text, &image());
    assert_eq!(read(&text.replace("debug 1", "debug 2")), Err(SymbolsError::UnknownVersion(2)));
    assert_eq!(read(text.trim_end_matches("end\n")), Err(SymbolsError::CutOff));
    assert_eq!(read(MAP), Err(SymbolsError::Malformed(1)));
    assert_eq!(read(&text.replace("end\n", "type 1 int\nend\n")), Ok(with_lines()));
}

#[test]
fn the_map_stands_in_for_a_bad_debug_file_however_it_was_saved() {
    let map = format!("\u{feff}{}", MAP.replace('\n', " \r\n"));
    let map: Vec<_> = map.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (symbols, ignored) =
        Symbols::find(&image(), |kind| Some(if kind == "map" { map.clone() } else { Vec::new() }));
    assert_eq!(symbols, Symbols::from_map(MAP, &image()).ok());
    assert_eq!(ignored, [IgnoredSymbols { extension: "debug", cause: SymbolsError::CutOff }]);
}
