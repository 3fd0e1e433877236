//! The bystander: a second cgame to which the player's shots are somebody else's.
//!
//! A cgame that draws its own shots at once passes over the server's word of them. The bystander never
//! fires, so it shows each impact that the server sends, and no other.

use std::sync::Arc;

use qvmkit_protocol::{ClientNumber, EntityState, MAX_CLIENTS, Message, Snapshot};
use qvmkit_syscalls::{Client, Mark, Scene};
use qvmkit_vm::Fault;
use qvmkit_world::Vec3;

use crate::stock;

#[derive(Clone)]
pub(crate) struct Bystander {
    client: Client,
    player: ClientNumber,
    /// The last message, and whether it has been drawn. Most have no events, and never are.
    last: Option<(Message, bool)>,
}

impl Bystander {
    pub(crate) fn new(client: &Client, player: ClientNumber) -> Self {
        let mut client = client.muted();
        client.set_cvar(stock::NO_PREDICTION, "1");
        Self { client, player, last: None }
    }

    /// The marks that a message's events make. The news of those is in the entities that it returns.
    pub(crate) fn watch(
        &mut self,
        message: &Message,
        ping: i32,
    ) -> Result<(Vec<Mark>, Vec<EntityState>), Fault> {
        let Some(snapshot) = &message.snapshot else { return Ok(Default::default()) };
        let last = self.last.take();
        let earlier = last.as_ref().and_then(|(message, _)| message.snapshot.as_deref());
        let news = Vec::from_iter(news(earlier, snapshot));
        let is_drawn = !news.is_empty() || !message.commands.is_empty();
        self.last = Some((message.clone(), is_drawn));
        if !is_drawn {
            return Ok(Default::default());
        }
        if let Some((message, false)) = &last {
            self.show(message, ping)?;
        }
        // What is marked without an event, such as a shadow or a gib's blood, is marked by now.
        self.client.draw(snapshot.time - 1)?;
        let usual = self.client.scene().marks().to_vec();
        self.show(message, ping)?;
        Ok((impacts(self.client.scene(), &usual).collect(), news))
    }

    fn show(&mut self, message: &Message, ping: i32) -> Result<(), Fault> {
        let mut message = message.clone();
        let Some(snapshot) = message.snapshot.as_mut().map(Arc::make_mut) else { return Ok(()) };
        snapshot.player.events.fill(0);
        // Nor may it foresee where a missile will end.
        snapshot.entities.retain(may_be_impact);
        let (own, other) = (i32::from(self.player), i32::from(self.player) ^ 1);
        for state in snapshot.entities.iter_mut() {
            for field in [&mut state.client, &mut state.other_entity.0, &mut state.other_entity2.0]
            {
                *field = if *field == own { other } else { *field };
            }
        }
        let time = snapshot.time;
        self.client.preview(&message, ping, time)
    }
}

/// The marks of a frame, but for shadows: those lie straight below an entity, or were among the marks
/// of the frame `before`.
pub(crate) fn impacts(scene: &Scene, before: &[Mark]) -> impl Iterator<Item = Mark> {
    scene.marks().iter().copied().filter(move |mark| {
        let is_above =
            |at: Vec3| (at - mark.centre).truncate().length() < 1.0 && at.z > mark.centre.z + 1.0;
        let is_it = |old: &Mark| {
            (old.width - mark.width).abs() < 0.5 && old.centre.distance(mark.centre) < old.width
        };
        mark.centre.is_finite() && !scene.positions().any(is_above) && !before.iter().any(is_it)
    })
}

/// The entities that may tell of an impact. Such a one is new, or has a new event.
fn news<'a>(
    earlier: Option<&'a Snapshot>,
    snapshot: &'a Snapshot,
) -> impl Iterator<Item = EntityState> {
    let earlier = earlier.map_or(&[][..], |snapshot| &snapshot.entities);
    let is_known = |state: &EntityState| {
        let found = earlier.binary_search_by_key(&state.number, |old| old.number);
        found.is_ok_and(|at| (earlier[at].kind, earlier[at].event) == (state.kind, state.event))
    };
    snapshot.entities.iter().copied().filter(move |state| may_be_impact(state) && !is_known(state))
}

fn may_be_impact(state: &EntityState) -> bool {
    let is_player = state.number.0 < MAX_CLIENTS as i32;
    !is_player && (state.pos.kind == stock::TR_STATIONARY || state.event != 0)
}
