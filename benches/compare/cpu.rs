//! CPU time per scrape, as the kernel counts it for one process.

use std::fs;
use std::time::Instant;

use labelgraft_tests::Process;

use crate::scraper::Scraper;

/// Scrapes that come before the measured ones, while caches and buffers grow.
const WARM_UP: u32 = 2;

/// The kernel reports hundredths of a second, so a second of work is known to about 1%.
const LEAST_SECONDS: f64 = 1.0;

/// What one scrape costs a server.
#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub(crate) cpu_seconds: f64,
    /// Not known of a program that scrapes by its own clock.
    pub(crate) wall_seconds: Option<f64>,
    pub(crate) bytes_out: u64,
    pub(crate) peak_memory: u64,
}

/// User and system time of all the process's threads, past and present.
pub(crate) fn seconds(process: &Process) -> f64 {
    let stat = fs::read_to_string(format!("/proc/{}/stat", process.pid())).expect("cannot read /proc");
    // The second field is the program's name, which may hold blanks. utime and stime are 14 and 15.
    let (_, from_third) = stat.rsplit_once(") ").expect("/proc/PID/stat has no name");
    let ticks =
        from_third.split(' ').skip(11).take(2).map(|field| field.parse::<f64>().expect("not a number"));
    ticks.sum::<f64>() / rustix::param::clock_ticks_per_second() as f64
}

/// Scrapes `server` at least `scrapes` times after warming it up, and gives the mean.
pub(crate) fn measure(server: &Process, scraper: &Scraper, scrapes: u32) -> Cost {
    let bytes_out = (0..WARM_UP).map(|_| scraper.scrape()).max().unwrap_or_default();
    let before = seconds(server);
    let start = Instant::now();
    let mut done = 0;
    while done < scrapes || seconds(server) - before < LEAST_SECONDS {
        // gzip's output varies a little with how its input arrives.
        let bytes = scraper.scrape();
        assert!(bytes.abs_diff(bytes_out) <= bytes_out / 50, "{bytes} bytes came, after {bytes_out} before");
        done += 1;
    }
    Cost {
        cpu_seconds: (seconds(server) - before) / f64::from(done),
        wall_seconds: Some(start.elapsed().as_secs_f64() / f64::from(done)),
        bytes_out,
        peak_memory: server.peak_memory(),
    }
}

/// The mean CPU time of a scrape of `one`, over that of `other`. They take turns, with `times` scrapes
/// of the other in each round, so that a slow minute of the machine's counts against both.
pub(crate) fn ratio(one: (&Process, &Scraper), other: (&Process, &Scraper), times: u32, rounds: u32) -> f64 {
    let before = [one.0, other.0].map(seconds);
    for _ in 0..rounds {
        one.1.scrape();
        (0..times).for_each(|_| _ = other.1.scrape());
    }
    (seconds(one.0) - before[0]) * f64::from(times) / (seconds(other.0) - before[1])
}
