//! The thread that scripts run on while their caller waits.
//!
//! Luau can be interrupted only between steps, and compiling, or thousands of operators on huge strings with no call
//! between them, is all one step. The caller can walk away from a thread, so the limit on time holds even then. The
//! script ends by itself at its next step.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{io, thread};

/// Luau's parser and compiler recurse up to 1,000 levels, and the caller's stack may be small.
const STACK_BYTES: usize = 32 << 20;

type Job = Box<dyn FnOnce() + Send>;

pub(crate) enum Lost {
    Late,
    Broken(io::Error),
}

/// Starts its thread when it is first needed, so a world with no scripts has none.
#[derive(Default)]
pub(crate) struct Worker(Option<Sender<Job>>);

impl Worker {
    pub fn run<T: Send + 'static>(
        &mut self,
        patience: Duration,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Lost> {
        let jobs = self.0.take().map_or_else(spawn, Ok).map_err(Lost::Broken)?;
        let (answer, answered) = mpsc::sync_channel(1);
        // A job that is not taken drops `answer`, which shows below.
        let _ = jobs.send(Box::new(move || drop(answer.send(job()))));
        let result = answered.recv_timeout(patience).map_err(|error| match error {
            RecvTimeoutError::Timeout => Lost::Late,
            RecvTimeoutError::Disconnected => Lost::Broken(io::Error::other("it panicked")),
        })?;
        self.0 = Some(jobs);
        Ok(result)
    }
}

fn spawn() -> io::Result<Sender<Job>> {
    let (jobs, queue) = mpsc::channel::<Job>();
    let builder = thread::Builder::new().name("lockjoint-script".into()).stack_size(STACK_BYTES);
    builder.spawn(move || queue.into_iter().for_each(|job| job())).map(|_| jobs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_that_does_not_end_is_left_behind_and_the_next_one_runs() {
        let (mut worker, (release, held)) = (Worker::default(), mpsc::channel::<()>());
        assert!(matches!(worker.run(Duration::from_millis(1), move || held.recv()), Err(Lost::Late)));
        assert!(matches!(worker.run(Duration::MAX, || 7), Ok(7)));
        drop(release);
    }
}
