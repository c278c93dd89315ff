//! What a running server has used so far. It is read from `/proc`, so on Linux only.

use std::fs;
use std::time::Duration;

use super::client::Client;

pub struct Usage {
    pub cpu: Duration,
    pub resident_bytes: u64,
    pub peak_bytes: u64,
}

impl Usage {
    pub fn of(client: &Client) -> Option<Usage> {
        let process = format!("/proc/{}", client.server.id());
        let first_number = |text: &str| text.split_whitespace().next()?.parse::<u64>().ok();
        let status = fs::read_to_string(format!("{process}/status")).ok()?;
        let bytes = |key| Some(first_number(status.split_once(key)?.1)? * 1024);
        let threads = fs::read_dir(format!("{process}/task")).ok()?.flatten();
        let times = threads.filter_map(|it| fs::read_to_string(it.path().join("schedstat")).ok());
        Some(Usage {
            cpu: Duration::from_nanos(times.filter_map(|text| first_number(&text)).sum()),
            resident_bytes: bytes("VmRSS:")?,
            peak_bytes: bytes("VmHWM:")?,
        })
    }
}
