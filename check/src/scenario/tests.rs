use super::*;

const SMALL: &str = "version = 1\n[[scene]]\nname = \"café\"\nsteps = [{ ms = 50 }]\n";

fn error_of(text: &str) -> String {
    Scenario::parse(text).unwrap_err().to_string()
}

fn error_of_step(step: &str) -> String {
    error_of(&SMALL.replace("ms = 50", step))
}

#[test]
fn a_mistyped_word_gets_the_nearest() {
    assert_eq!(
        error_of_step("forwards = 1"),
        "line 4: unknown key `forwards`; did you mean `forward`?"
    );
    assert!(error_of_step("command_ms = 8").ends_with("did you mean `command-ms`?"));
    assert!(error_of_step("buttons = [\"Attack\"]").ends_with("did you mean `attack`?"));
    assert!(error_of_step("zzz = 1").contains("the choices here are ms, forward, right"));
}

#[test]
fn values_out_of_range_are_refused_with_their_line() {
    assert_eq!(
        error_of_step("up = 200"),
        "line 4: 200 is out of range: it must be from -127 to 127"
    );
    assert!(error_of_step("yaw = nan").starts_with("line 4: NaN is out of range"));
    assert!(error_of_step("ms = '50'").ends_with("expected a whole number"));
    assert!(error_of_step("buttons = [16]").contains("from 0 to 15"));
    assert!(error_of(&format!("deny = ['sounds/twice']\n{SMALL}")).contains("`sounds` is none"));
    assert!(error_of_step("command-ms = 0").contains("from 1 to 1000"));
}

#[test]
fn the_version_is_read_before_the_keys() {
    assert!(error_of("version = 2\nnew-key = 1").contains("has version 2"));
    assert!(error_of("").contains("starts with `version = 1`"));
}

#[test]
fn a_match_that_cannot_be_played_is_refused() {
    assert!(error_of("version = 1").contains("nothing to play"));
    assert!(error_of_step("command-ms = 1").contains("keep the lag within 60 ms"));
    assert!(error_of(&format!("{SMALL}repeat = 100000")).contains("ten hours"));
    let instants = format!("[[scene]]\nname = 'a'\nrepeat = 4000\nsteps = [{}]", "{},".repeat(999));
    assert!(error_of(&format!("version = 1\n{instants}")).contains("ten hours"));
    assert!(Scenario::default().with_lag(250).is_ok());
    assert!(Scenario::default().with_lag(901).is_err());
}

#[test]
fn every_usual_encoding_gives_the_same_text() {
    let windows = SMALL.replace('\n', "\r\n");
    let marked = format!("\u{feff}{windows}");
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(order).collect::<Vec<u8>>()
    };
    for bytes in [
        marked.clone().into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        windows.chars().map(|latin1| latin1 as u8).collect(),
    ] {
        assert_eq!(decode(&bytes), SMALL);
    }
}

#[test]
fn what_is_printed_reads_back_as_the_same_script() {
    let rare = r#"
        version = 1
        lag = 0
        jitter = 7
        arm = []
        map = "oa_dm1"
        deny = ["sound"]
        cvars = { "odd name" = "007", text = "a \"b\"\nc" }
        players.Rival = { mortal = false }
        entity = [{ class = "item_jetpack", at = [1.5, 2, 3], keys = { wait = 0 } }]
        brush = [{ at = "flat", size = [8, 8, 8], contents = 0 }]
        [[scene]]
        name = "a"
        steps = [{ yaw = 0, push = [0, 0, 0], buttons = ["use", 9] }, { expect = ["height > 1"] }]
        players.Rival.steps = [{ ms = 5 }]
    "#;
    for text in [Scenario::DEFAULT_TOML, rare] {
        let script = Scenario::parse(text).unwrap().script;
        assert_eq!(Scenario::parse(&script.to_string()).unwrap().script, script);
    }
    assert!(
        Scenario::default()
            .script
            .to_string()
            .contains("    { ms = 50, yaw = 2.2, pitch = -11.3 },\n")
    );
}
