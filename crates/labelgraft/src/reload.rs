//! Reloads the config on SIGHUP and when its file changes.

use std::sync::Arc;
use std::time::Duration;

use tokio::signal::unix::Signal;
use tokio::time::{Instant, MissedTickBehavior, interval};
use tracing::{error, info, warn};

use crate::config::{Config, ConfigError, ConfigSource};
use crate::proxy::{Active, Proxy};

const TICK: Duration = Duration::from_millis(100);
const POLL: Duration = Duration::from_secs(1);

pub(crate) struct Reloader {
    proxy: Arc<Proxy>,
    source: ConfigSource,
    /// The file as it was last tried; `None` where it could not be read.
    tried: Option<String>,
    /// The file as it was a tick ago, where that differs. A file that is being written is left to settle.
    settling: Option<Option<String>>,
    /// A good config whose cache has not synced yet.
    pending: Option<Active>,
}

impl Reloader {
    /// `text` is what the active config was made from.
    pub(crate) fn new(proxy: Arc<Proxy>, source: ConfigSource, text: String) -> Self {
        Self { proxy, source, tried: Some(text), settling: None, pending: None }
    }

    pub(crate) async fn run(mut self, mut hangups: Signal) {
        let mut ticks = interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            if self.settling.is_none() && self.pending.is_none() {
                ticks.reset_at(Instant::now() + POLL);
            }
            let is_due = tokio::select! {
                _ = hangups.recv() => true,
                _ = ticks.tick() => self.has_changed(),
            };
            if is_due && let Err(error) = self.reload().await {
                error!("{error}; the config from before stays in force");
                self.proxy.telemetry.reloaded(false);
            }
            self.activate_when_synced();
        }
    }

    fn has_changed(&mut self) -> bool {
        let now = Some(self.source.read().ok()).filter(|text| *text != self.tried);
        let before = std::mem::replace(&mut self.settling, now);
        before.is_some() && before == self.settling
    }

    async fn reload(&mut self) -> Result<(), ConfigError> {
        let text = self.source.read();
        (self.tried, self.settling, self.pending) = (text.as_ref().ok().cloned(), None, None);
        let mut config = self.source.parse(&text?)?;
        config.warnings.iter().for_each(|warning| warn!("{warning}"));
        let active = self.proxy.active();
        keep_fixed_settings(&mut config, &active.config);
        let pending = self.pending.insert(Active::start(config, Some(&active)).await?);
        if pending.inventory.check_synced().is_err() {
            info!("the new config reads more of the cluster, and takes effect once its cache has synced");
        }
        Ok(())
    }

    fn activate_when_synced(&mut self) {
        let earlier = self.proxy.active();
        // A config that has never served has nothing to protect, and the new one may be its cure.
        let can_serve = |active: &Active| active.inventory.check_synced().is_ok();
        if let Some(next) = self.pending.take_if(|next| can_serve(next) || !can_serve(&earlier)) {
            let is_same_cluster =
                (&next.config.cluster, &next.config.node) == (&earlier.config.cluster, &earlier.config.node);
            if is_same_cluster && !Arc::ptr_eq(&next.inventory, &earlier.inventory) {
                next.inventory.inherit(&earlier.inventory);
            }
            self.proxy.activate(next);
            self.proxy.telemetry.reloaded(true);
            info!("reloaded the config");
        }
        self.proxy.telemetry.set_reload_pending(self.pending.is_some());
    }
}

fn keep_fixed_settings(config: &mut Config, running: &Config) {
    fn keep<T: PartialEq + Clone>(key: &str, new: &mut T, running: &T) {
        if new != running {
            warn!("the change of `{key}` takes effect only after a restart");
            new.clone_from(running);
        }
    }
    keep("listen", &mut config.listen, &running.listen);
    keep("web_config_file", &mut config.web_config_file, &running.web_config_file);
    keep(
        "limits.concurrent_scrapes",
        &mut config.limits.concurrent_scrapes,
        &running.limits.concurrent_scrapes,
    );
}
