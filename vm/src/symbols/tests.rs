use super::*;
use crate::bytecode::{Instruction, Opcode, STACK_SIZE};

const MAP: &str = "\
0 ffffff95 sqrt
0        0 vmMain
0        3 test
1        4 middle
2        0 colours
3        0 _stackStart
3    10000 _stackEnd
";

fn image() -> Image {
    let function = [(Opcode::Enter, 8), (Opcode::Push, 0), (Opcode::Leave, 8)];
    Image {
        code: function.map(|(opcode, operand)| Instruction::new(opcode, operand)).repeat(2),
        data: vec![0; 8],
        lit: b"red\0".into(),
        bss_len: STACK_SIZE,
        ..Image::default()
    }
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
    assert_eq!(symbols.function(CodeAddress(3)), Some("test"));
    assert_eq!(symbols.trap(106), Some("sqrt"));
    assert_eq!(symbols.variable(Address(5)), Some(("middle", 1)));
}

#[test]
fn a_map_of_another_build_is_not_believed() {
    for (before, after) in
        [("3 test", "4 test"), ("10000 _stackEnd", "10004 _stackEnd"), ("0 colours", "8 colours")]
    {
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
fn a_contract_reads_back() {
    use self::contract::{Meaning, Member, Source, Term};
    let member = Member { name: "RED".into(), value: -1, line: 4, is_used: false };
    let meanings = [
        Meaning::Constant("(1<<4) \"a  b\"".into()),
        Meaning::Constant(String::new()),
        Meaning::Macro,
        Meaning::Enum(vec![member.clone()]),
        Meaning::Struct { size: 12, members: vec![Member { is_used: true, ..member }] },
        Meaning::Variable { address: Address(4), size: 24, stride: Some(8) },
        Meaning::Variable { address: Address(8), size: 4, stride: None },
        Meaning::Function(CodeAddress(3)),
    ];
    let terms =
        meanings.map(|meaning| Term { name: "enum team".into(), line: 3, digest: 7, meaning });
    let path = "my mod/shared.h".into();
    let source = Source { path, digest: u64::MAX, switches: 0, terms: terms.into() };
    let mut symbols = with_lines();
    symbols.set_contract(Contract { sources: vec![source] });
    let text = symbols.to_debug_file(&image());
    assert_eq!(Symbols::from_debug_file(&text, &image()), Ok(symbols));

    let orphan = text.replace("source ", "unknown ");
    assert_eq!(Symbols::from_debug_file(&orphan, &image()), Err(SymbolsError::Malformed(15)));
}

/// Every later release must read this.
#[test]
fn version_1_is_as_it_was_released() {
    let text = "qvmkit-debug 1\nmodule 6dc4b7be869176b2\nfunction 0 vmMain\nfunction 3 test\ntrap 106 sqrt\n\
                variable 4 middle\nvariable 8 colours\nliterals 200 12\nfile my mod/main.c\n\
                line 0 7\nfile other.h\nline 10 2\nline 20 0\nend\n";
    assert_eq!(Symbols::from_debug_file(text, &image()), Ok(with_lines()));
}

#[test]
fn a_debug_file_fits_one_build_and_one_version() {
    let (text, mut changed) = (with_lines().to_debug_file(&image()), image());
    changed.lit[0] ^= 1;
    assert_eq!(Symbols::from_debug_file(&text, &changed), Err(SymbolsError::OtherBuild));
    let read = |text: &str| Symbols::from_debug_file(text, &image());
    for later in ["debug 2", "debug 2 zstd"] {
        assert_eq!(read(&text.replace("debug 1", later)), Err(SymbolsError::UnknownVersion(2)));
    }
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
