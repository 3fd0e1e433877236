//! A clone of a client, which draws on a spare core while the match goes on.

use std::sync::{Arc, Mutex, MutexGuard};

use qvmkit_protocol::{Message, UserCmd};
use qvmkit_syscalls::Client;
use qvmkit_vm::Fault;
use qvmkit_vm::backend::lock;

/// Whoever needs a frame that no thread has begun draws it, so no result depends on the number of cores.
pub(crate) struct Shadow(Arc<Mutex<State>>);

#[derive(Clone)]
struct State {
    client: Client,
    due: Option<Frame>,
    /// Of the last frame, until that is looked at.
    outcome: Option<Result<(), Arc<Fault>>>,
}

#[derive(Clone)]
pub(crate) struct Frame {
    /// Those since the last frame.
    pub(crate) usercmds: Vec<UserCmd>,
    pub(crate) message: Message,
    pub(crate) ping: i32,
    pub(crate) time: i32,
}

impl Shadow {
    pub(crate) fn new(client: Client) -> Self {
        Self(Arc::new(Mutex::new(State { client, due: None, outcome: None })))
    }

    pub(crate) fn draw(&mut self, frame: Frame) {
        self.settled().due = Some(frame);
        // A match on one of the pool's threads is one of many, and they leave no core to spare.
        if rayon::current_thread_index().is_none() && rayon::current_num_threads() > 1 {
            let same = Self(self.0.clone());
            rayon::spawn(move || drop(same.settled()));
        }
    }

    /// Looks at the client as its last frame has left it. Each frame is there for one look.
    pub(crate) fn look<T>(&self, at: impl FnOnce(&Client) -> T) -> Result<Option<T>, Arc<Fault>> {
        let mut state = self.settled();
        Ok(state.outcome.take().transpose()?.map(|()| at(&state.client)))
    }

    fn settled(&self) -> MutexGuard<'_, State> {
        let mut state = lock(&self.0);
        if let Some(Frame { usercmds, message, ping, time }) = state.due.take() {
            usercmds.into_iter().for_each(|usercmd| state.client.add_usercmd(usercmd));
            state.outcome = Some(state.client.preview(&message, ping, time).map_err(Arc::new));
        }
        state
    }
}

impl Clone for Shadow {
    fn clone(&self) -> Self {
        Self(Arc::new(Mutex::new(self.settled().clone())))
    }
}
