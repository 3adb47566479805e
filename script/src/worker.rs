//! The thread that scripts run on while their caller waits.
//!
//! Luau can be interrupted only between steps, and compiling, or thousands of operators on huge strings with no call
//! between them, is all one step. The caller can walk away from a thread, so the limit on time holds even then. The
//! script ends by itself at its next step.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{io, thread};

/// Luau's parser and compiler recurse up to 1,000 levels, and the caller's stack may be small.
const STACK_BYTES: usize = 32 << 20;

/// How long past its time a job has to stop by itself, before its thread is left behind.
const GRACE: Duration = Duration::from_millis(100);
/// Time is counted in waits, and not read from a clock. A pause of the process, however long, then uses up only one.
const WAITS: u32 = 20;

type Job = Box<dyn FnOnce() + Send>;

/// Starts its thread when it is first needed, so a world with no scripts has none.
#[derive(Default)]
pub(crate) struct Worker(Option<Sender<Job>>);

impl Worker {
    /// Calls `stop` if the job is not done in `time`.
    pub fn run<T: Send + 'static>(
        &mut self,
        time: Duration,
        stop: impl FnOnce(),
        job: impl FnOnce() -> T + Send + 'static,
    ) -> io::Result<T> {
        let jobs = self.0.take().map_or_else(spawn, Ok)?;
        let (answer, answered) = mpsc::sync_channel(1);
        // A job that is not taken drops `answer`, which shows below.
        let _ = jobs.send(Box::new(move || drop(answer.send(job()))));
        let result = match wait(&answered, time)? {
            Some(result) => result,
            None => {
                stop();
                wait(&answered, GRACE)?.ok_or(io::ErrorKind::TimedOut)?
            }
        };
        self.0 = Some(jobs);
        Ok(result)
    }
}

fn wait<T>(answered: &Receiver<T>, time: Duration) -> io::Result<Option<T>> {
    let mut waits = (0..WAITS).map(|_| answered.recv_timeout(time / WAITS));
    let answer = waits.find(|answer| !matches!(answer, Err(RecvTimeoutError::Timeout)));
    answer.transpose().map_err(|_| io::Error::other("it panicked"))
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
        let late = worker.run(Duration::from_millis(1), || (), move || held.recv());
        assert_eq!(late.unwrap_err().kind(), io::ErrorKind::TimedOut);
        assert!(matches!(worker.run(Duration::MAX, || (), || 7), Ok(7)));
        drop(release);
    }
}
