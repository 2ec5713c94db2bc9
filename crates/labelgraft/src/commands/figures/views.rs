//! `labelgraft views`: the pages, over a store or a running proxy.

use labelgraft_store::{Backend, CachedStore, Proxy, Store};

use super::{endpoint, prices};
use crate::cli::Views;
use crate::server::Server;

pub(in crate::commands) fn run(flags: &Views) -> anyhow::Result<()> {
    let http_config = flags.http_config.as_deref();
    let backend = match (&flags.prometheus, &flags.proxy) {
        (Some(url), _) => {
            let prices = flags.prices.as_deref().map(prices::read).transpose()?;
            let store = Store::new(endpoint("--prometheus", url, http_config)?, prices);
            Backend::Store(CachedStore::new(store, flags.history_memory.as_u64() as usize))
        }
        (_, Some(url)) => Backend::Proxy(Proxy::new(endpoint("--proxy", url, http_config)?)),
        _ => unreachable!("the command line requires a source"),
    };
    Server::without_proxy(&flags.listen, flags.web_config_file.clone())?.with_pages(backend)?.run();
    Ok(())
}
