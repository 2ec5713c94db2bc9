//! `labelgraft views`: the pages, over a store or a running proxy.

use std::time::Duration;

use labelgraft_figures::RateCard;
use labelgraft_store::{Backend, CachedStore, Proxy, Store};

use super::{endpoint, prices};
use crate::cli::Views;
use crate::files::FileError;
use crate::reloadable::Reloadable;
use crate::server::{Access, Login, Server};

pub(in crate::commands) fn run(flags: &Views) -> anyhow::Result<()> {
    let http_config = flags.http_config.as_deref();
    let card = watch_prices(flags)?;
    let backend = match (&flags.prometheus, &flags.proxy) {
        (Some(url), _) => {
            let store = Store::new(endpoint("--prometheus", url, http_config)?, card.get());
            Backend::Store(CachedStore::new(store, flags.history_memory.as_u64() as usize))
        }
        (_, Some(url)) => Backend::Proxy(Proxy::new(endpoint("--proxy", url, http_config)?)),
        _ => unreachable!("the command line requires a source"),
    };
    let server = Server::without_proxy(&flags.listen, flags.web_config_file.clone())?;
    server.with_pages(backend, card, access(flags))?.run();
    Ok(())
}

fn watch_prices(flags: &Views) -> Result<Reloadable<RateCard>, FileError> {
    let (path, zone) = (flags.prices.clone(), flags.timezone.clone());
    Reloadable::new(Duration::from_secs(1), move |files, _| match &path {
        Some(path) => prices::parse(path, &files.text(path)?, &zone),
        None => Ok(RateCard::none(zone.clone())),
    })
}

fn access(flags: &Views) -> Access {
    match &flags.user_header {
        Some(user_header) => Access::Login(Login {
            user_header: user_header.clone(),
            groups_header: flags.groups_header.clone(),
            admin_groups: flags.admin_group.clone(),
            trusted_proxies: flags.trusted_proxy.clone(),
        }),
        None if flags.loopback_only => Access::LoopbackOnly,
        None => Access::Open,
    }
}
