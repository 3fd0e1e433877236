//! Demo files, written and read back.

use qvmkit_protocol::*;

fn gamestate(number: i32, last_command: i32) -> Message {
    let (configstrings, baselines) = (vec![Vec::new(); MAX_CONFIGSTRINGS], Vec::new());
    let state = Gamestate { client: ClientNumber(3), last_command, configstrings, baselines };
    Message { number, gamestate: Some(state.into()), ..Message::default() }
}

fn snapshot(number: i32, commands: std::ops::Range<i32>) -> Message {
    let command = |number: i32| Command { number, text: number.to_string().into() };
    let snapshot = Some(Snapshot { time: 50 * number, ..Snapshot::default() }.into());
    Message { number, snapshot, commands: commands.map(command).collect(), ..Message::default() }
}

/// As a client gets them that joins late and loses a packet.
fn recording() -> Vec<u8> {
    let mut writer = DemoWriter::default();
    for message in [gamestate(7, 20), snapshot(8, 21..23), snapshot(10, 22..24)] {
        writer.add(&message);
    }
    writer.finish()
}

fn read(file: &[u8]) -> Result<(Vec<Message>, bool), DemoError> {
    let mut reader = DemoReader::new(file);
    Ok((reader.by_ref().collect::<Result<_, _>>()?, reader.is_cut_off()))
}

#[test]
fn a_recording_has_no_gaps_and_no_repeats_and_goes_one_frame_further() {
    let (messages, is_cut_off) = read(&recording()).unwrap();
    let times = messages.iter().map(|each| (each.number, each.snapshot.as_ref().map(|s| s.time)));
    assert_eq!(Vec::from_iter(times), [(0, None), (1, Some(400)), (2, Some(500)), (3, Some(550))]);
    let commands = messages.iter().flat_map(|each| &each.commands);
    let commands = Vec::from_iter(commands.map(|command| (command.number, &command.text[..])));
    assert_eq!(commands, [(1, &b"21"[..]), (2, b"22"), (3, b"23")]);
    assert!(!is_cut_off && messages[0].gamestate.as_ref().unwrap().last_command == 0);
}

#[test]
fn a_file_that_is_cut_off_gives_its_whole_records() {
    let (file, mut counts) = (recording(), Vec::new());
    for len in 0..file.len() {
        match read(&file[..len]) {
            Ok((messages, is_cut_off)) => counts.push((messages.len(), is_cut_off)),
            Err(error) => assert!(matches!(error, DemoError::NotADemo) && counts.is_empty()),
        }
    }
    counts.dedup();
    assert_eq!(counts, [1, 2, 3, 4].map(|count| (count, true)));
}

#[test]
fn a_corrupt_record_is_named_by_its_place() {
    let mut file = recording();
    let second = 8 + usize::from(file[4]);
    file[second + 4..second + 8].copy_from_slice(&20_000_i32.to_le_bytes());
    let error = read(&file).unwrap_err().to_string();
    assert!(error.contains(&format!("at byte {second}: ")) && error.contains("20000"), "{error}");
    assert!(matches!(read(b"PK\x03\x04 not a demo at all"), Err(DemoError::NotADemo)));
}
