//! Messages as bits, and what is left of them on the other side.

use glam::Vec3;
use qvmkit_protocol::*;

fn message(number: i32, snapshot: Snapshot) -> Message {
    Message { number, snapshot: Some(snapshot.into()), ..Message::default() }
}

fn entity(number: i32) -> EntityState {
    EntityState { number: EntityNumber(number), ..EntityState::default() }
}

fn carry(snapshot: &Snapshot) -> Snapshot {
    let bytes = Encoder::default().encode(&message(1, snapshot.clone()));
    Snapshot::clone(&Decoder::default().decode(1, &bytes).unwrap().snapshot.unwrap())
}

/// Four messages whose bytes a real client reads.
fn examples() -> [(Message, &'static str); 4] {
    let mut configstrings = vec![Vec::new(); MAX_CONFIGSTRINGS];
    configstrings[0] = br"\mapname\a".to_vec();
    let (client, baselines) = (ClientNumber(0), Vec::new());
    let gamestate = Some(Gamestate { client, last_command: 0, configstrings, baselines }.into());

    let mut first = Snapshot { time: 100, entities: vec![entity(70)], ..Snapshot::default() };
    (first.player.command_time, first.player.stats[0]) = (100, 100);
    first.player.origin = Vec3::new(-16.0, 0.5, 0.0);
    (first.entities[0].pos.base.x, first.entities[0].kind) = (64.0, 3);
    let second = Snapshot { time: 150, entities: Vec::new(), ..first };
    let commands = vec![Command { number: 1, text: b"hi".to_vec() }];
    [
        (Message::default(), "aa15"),
        (Message { gamestate, ..Message::default() }, "aa4855b61e7bc453c8c0f308768cc7aaaa5a01"),
        (
            Message { commands, ..message(1, first) },
            "aa115be550fc2fa9ba65bfa406cbabf3bdbd24c4e2c40013c0ecc90a",
        ),
        (message(2, second), "aaff1aea762bb19cac00"),
    ]
}

#[test]
fn the_bytes_are_a_real_servers() {
    let (mut encoder, mut decoder) = (Encoder::default(), Decoder::default());
    for (message, expected) in examples() {
        let bytes = encoder.encode(&message);
        assert_eq!(bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>(), expected);
        assert_eq!(decoder.decode(message.number, &bytes).unwrap(), message);
        encoder.acknowledge(message.number);
    }
}

#[test]
fn a_snapshot_whose_base_was_lost_is_dropped() {
    let [.., (first, _), (second, _)] = examples();
    let mut encoder = Encoder::default();
    encoder.encode(&first);
    encoder.acknowledge(first.number);
    assert_eq!(Decoder::default().decode(2, &encoder.encode(&second)).unwrap().snapshot, None);
}

#[test]
fn wide_values_are_cut_as_foretold() {
    let mut sent = Snapshot { entities: vec![entity(70)], ..Snapshot::default() };
    sent.entities[0].pos.kind = 258;
    (sent.player.view_height, sent.player.ping, sent.player.stats[3]) = (-16, 50, 0x8000);
    let Snapshot { player, entities, .. } = carry(&sent);
    assert_eq!((entities[0].pos.kind, player.stats[3]), (2, -0x8000));
    assert_eq!((player.view_height, player.ping), (-16, 0));
    let cuts = sent.truncations().into_iter().map(|cut| (cut.field, cut.bits, cut.received));
    assert_eq!(cuts.collect::<Vec<_>>(), [("pos.trType", 8, 2), ("stats[3]", 16, -0x8000)]);

    let mut widened = carry(&sent);
    sent.truncations().iter().for_each(|cut| widened.widen(cut));
    assert_eq!((widened.entities[0].pos.kind, widened.player.stats[3]), (258, 0x8000));
}

#[test]
fn floats_arrive_exactly_but_for_negative_zero() {
    for value in [-0.0, 0.1, -4096.0, 4095.0, 4096.0, -1e30, f32::NAN] {
        let mut sent = Snapshot { entities: vec![entity(1)], ..Snapshot::default() };
        (sent.player.origin.x, sent.entities[0].origin.x) = (value, value);
        let Snapshot { player, entities, .. } = carry(&sent);
        let expected = if value == 0.0 { 0 } else { value.to_bits() };
        assert_eq!([player.origin.x, entities[0].origin.x].map(f32::to_bits), [expected; 2]);
    }
}

#[test]
fn deltas_from_any_acknowledged_base_give_what_a_whole_snapshot_does() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut encoder, mut decoder) = (Encoder::default(), Decoder::default());
    let mut snapshot = Snapshot::default();
    for number in 1..500 {
        snapshot.entities.retain(|_| random.u8(..8) != 0);
        snapshot.entities.extend([(); 3].map(|()| entity(random.i32(0..1023))));
        snapshot.entities.sort_by_key(|state| state.number);
        snapshot.entities.dedup_by_key(|state| state.number);
        let states =
            snapshot.entities.iter_mut().map(|state| &mut bytemuck::bytes_of_mut(state)[4..]);
        for bytes in states.chain([bytemuck::bytes_of_mut(&mut snapshot.player)]) {
            bytes[random.usize(..bytes.len())] = random.u8(..0x7f);
        }
        let bytes = encoder.encode(&message(number, snapshot.clone()));
        if random.bool() {
            let received = decoder.decode(number, &bytes).unwrap().snapshot.unwrap();
            assert_eq!(*received, carry(&snapshot));
            encoder.acknowledge(number);
        }
    }
}

#[test]
fn a_message_that_is_cut_off_is_an_error_and_noise_is_no_panic() {
    let bytes = Encoder::default().encode(&examples()[2].0);
    for len in 0..bytes.len() {
        assert!(Decoder::default().decode(1, &bytes[..len]).is_err(), "{len}");
    }
    let mut random = fastrand::Rng::with_seed(2);
    let is_rejected = |_: &u32| {
        let mut noisy = bytes.clone();
        noisy[random.usize(..bytes.len())] = random.u8(..);
        Decoder::default().decode(1, &noisy).is_err()
    };
    assert!((0..10_000).filter(is_rejected).count() > 1000);
}

#[test]
fn a_change_costs_its_header_and_its_fields() {
    let (old, mut new) = (entity(0), entity(0));
    assert_eq!(entity_delta_bits(&old, &new), 0);

    // Number 0 is 2 + 2 bits, the count 2 is 7, trTime is unchanged, and 1.0 is 4097.
    new.pos.base.x = 1.0;
    let header = 4 + 2 + 7 + 1;
    assert_eq!(entity_delta_bits(&old, &new), header + 3 + 5 + 6);

    // 1.5 goes whole, as the bytes 00 00 c0 3f.
    new.pos.base.x = 1.5;
    assert_eq!(entity_delta_bits(&old, &new), header + 3 + 2 + 2 + 8 + 10);
}
