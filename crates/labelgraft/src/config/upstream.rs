//! Resolves `upstreams`.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use indexmap::IndexMap;
use labelgraft_aggregate::{Recipe, Rollup, RollupFilter};
use labelgraft_enrich::{Condition, ExporterKind, Join, Patterns, Policy, Source};
use labelgraft_exposition::is_metric_name;
use labelgraft_ledger::vendors::Vendor;
use labelgraft_ledger::{Ledger, Model};
use reqwest::Url;

use super::scalars::{LabelName, MetricName, Watts, Word};
use super::{Access, Discover, Scheme, Targets, Upstream, file, label_references, policy};
use crate::yaml::{FromText, Place, Problem, Scalar, TextOr};

/// What upstreams take from the rest of the file.
pub(super) struct Inherited<'a> {
    pub top: &'a Policy,
    pub node: Option<&'a str>,
    pub folder: &'a Path,
}

impl Inherited<'_> {
    pub(super) fn resolve_all(
        &self,
        written: IndexMap<String, file::Upstream>,
    ) -> Result<Vec<Upstream>, Problem> {
        let place = Place::of(&["upstreams"]);
        if written.is_empty() {
            return Err(place.problem("at least one upstream is required"));
        }
        let mut rollup_names = BTreeSet::new();
        let resolve = |(name, upstream): (String, file::Upstream)| {
            let place = place.key(&name);
            let upstream = self.resolve(&name, upstream, &place)?;
            match upstream.recipe.rollups.iter().find(|rollup| !rollup_names.insert(rollup.name.clone())) {
                Some(rollup) => Err(place
                    .key("rollups")
                    .key(&rollup.name)
                    .problem("another upstream has a rollup of this name")),
                None => Ok(upstream),
            }
        };
        written.into_iter().map(resolve).collect()
    }

    fn resolve(&self, name: &str, mut upstream: file::Upstream, place: &Place) -> Result<Upstream, Problem> {
        let fits_a_path = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
        if !name.chars().all(fits_a_path) || name.trim_matches('.').is_empty() {
            return Err(place.problem("an upstream's name has only letters, digits, `_`, `-` and `.`"));
        }
        let timeout = upstream.timeout.take().map_or(Duration::from_secs(60), |timeout| timeout.0);
        if timeout.is_zero() {
            return Err(place.key("timeout").problem("it must be above zero"));
        }
        let written = super::access::Written {
            authorization: upstream.authorization.take(),
            basic_auth: upstream.basic_auth.take(),
            tls_config: upstream.tls_config.take(),
        };
        let access = Access::resolve(written, self.folder, place)?;
        Ok(Upstream {
            targets: targets(&mut upstream, &access, place)?,
            node: upstream.node.take().map(Word::text).or(self.node.map(str::to_owned)),
            recipe: self.recipe(name, upstream, place)?,
            timeout,
            access,
        })
    }

    fn recipe(&self, name: &str, upstream: file::Upstream, place: &Place) -> Result<Recipe, Problem> {
        let mut recipe = Recipe::new(name, upstream.kind.0);
        let own_rules: Vec<String> = upstream.labels.iter().flat_map(file::Rules::keys).cloned().collect();
        recipe.policy = policy::extend(self.top.clone(), upstream.allow.as_ref(), upstream.labels, place)?;
        label_references::check(&recipe.policy, |rule| {
            if own_rules.iter().any(|own| own == rule) {
                place.key("labels").key(rule)
            } else {
                Place::of(&["labels", rule])
            }
        })?;
        if let Some(join) = upstream.join {
            let Join { namespace, pod, uid, node, .. } = &mut recipe.join;
            for (labels, written) in
                [(namespace, join.namespace), (pod, join.pod), (uid, join.uid), (node, join.node)]
            {
                if let Some(Scalar(LabelName(label))) = written {
                    *labels = vec![label];
                }
            }
        }
        recipe.prefix = upstream.prefix.unwrap_or_default().0;
        if !recipe.prefix.is_empty() && !is_metric_name(&recipe.prefix) {
            return Err(place
                .key("prefix")
                .problem(format!("`{}` cannot start a metric name", recipe.prefix)));
        }
        for (key, written, patterns) in
            [("keep", upstream.keep, &mut recipe.keep), ("enrich", upstream.enrich, &mut recipe.enrich)]
        {
            if written.is_some() {
                *patterns =
                    policy::patterns_of_names(written.as_ref(), &place.key(key))?.into_iter().collect();
            }
        }
        for (index, LabelName(label)) in upstream.drop_labels.unwrap_or_default().values().enumerate() {
            if ["le", "quantile"].contains(&label.as_str()) || recipe.join.uses(label) {
                let cause =
                    format!("`{label}` cannot be dropped: it tells buckets apart or names a series' owner");
                return Err(place.key("drop_labels").index(index).problem(cause));
            }
            recipe.drop_labels.push(label.clone());
        }
        for (name, written) in upstream.rollups.unwrap_or_default() {
            recipe.rollups.push(rollup(&name, written, &place.key("rollups").key(&name))?);
        }
        let reports_gpus = Vendor::of_exporter(upstream.kind.0).is_some();
        recipe.ledger = match upstream.ledger {
            None => reports_gpus.then(Ledger::default),
            Some(TextOr::Text(false)) => None,
            Some(_) if !reports_gpus => {
                return Err(place.key("ledger").problem("only an upstream of kind dcgm or amd has a ledger"));
            }
            Some(TextOr::Text(true)) => Some(Ledger::default()),
            Some(TextOr::Map(written)) => Some(ledger(written)),
        };
        Ok(recipe)
    }
}

/// A URL as it may be shown.
pub(crate) fn without_credentials(url: &Url) -> String {
    let mut url = url.clone();
    // These fail only for a URL that has no host.
    let _ = url.set_username("");
    let _ = url.set_password(None);
    url.into()
}

fn targets(upstream: &mut file::Upstream, access: &Access, place: &Place) -> Result<Targets, Problem> {
    let urls: Vec<Url> = upstream.url.take().unwrap_or_default().values().cloned().collect();
    match (urls.is_empty(), upstream.discover.take()) {
        (true, Some(written)) => {
            discover(written, upstream.kind.0, access, &place.key("discover")).map(Targets::Discover)
        }
        (false, None) => {
            let mut seen = BTreeSet::new();
            for (index, url) in urls.iter().enumerate() {
                let place = place.key("url").index(index);
                if !seen.insert(without_credentials(url)) {
                    return Err(place.problem("this URL comes twice"));
                }
                if access.credentials.is_some() && (!url.username().is_empty() || url.password().is_some()) {
                    return Err(place
                        .problem("a user in the URL cannot stand beside `authorization` or `basic_auth`"));
                }
            }
            Ok(Targets::Urls(urls))
        }
        (true, None) => Err(place.problem("an upstream needs either `url` or `discover`")),
        (false, Some(_)) => Err(place.problem("an upstream has either `url` or `discover`, not both")),
    }
}

fn discover(
    written: file::Discover,
    kind: &'static ExporterKind,
    access: &Access,
    place: &Place,
) -> Result<Discover, Problem> {
    let scheme = written.scheme.unwrap_or_default().0;
    // Whoever can make a pod in the namespace would be sent the secret.
    if access.credentials.is_some() && (scheme != Scheme::Https || access.tls.insecure_skip_verify) {
        return Err(place.problem(
            "credentials go to discovered pods only with `scheme: https` and a verified certificate",
        ));
    }
    let port = written.port.map(|Scalar(port)| port.get()).or(kind.default_port);
    let port = port.ok_or_else(|| place.problem(format!("`port` is required for kind {kind}")))?;
    let path = written.path.map_or_else(|| "metrics".to_owned(), Word::text);
    let template = Url::from_text(&format!("{scheme}://0.0.0.0:{port}/{}", path.trim_start_matches('/')));
    Ok(Discover {
        namespace: Word::text(written.namespace),
        selector: written.selector.unwrap_or_default().0,
        scheme,
        template: template.map_err(|cause| place.key("path").problem(cause))?,
    })
}

fn rollup(name: &str, written: file::Rollup, place: &Place) -> Result<Rollup, Problem> {
    let MetricName(name) = MetricName::from_text(name).map_err(|cause| place.problem(cause))?;
    if Recipe::is_built_in_family(&name) {
        return Err(place.problem("the proxy has a metric of this name already"));
    }
    let filters = written.r#where.iter().flatten().map(|(key, patterns)| {
        let patterns = patterns.values().collect();
        let filter = if key.contains('.') {
            Source::from_text(key).and_then(|source| source_filter(source, patterns))
        } else {
            LabelName::from_text(key).map(|name| RollupFilter::Label(name.0, patterns))
        };
        filter.map_err(|cause| place.key("where").key(key).problem(cause))
    });
    let mut by = Vec::new();
    for (index, LabelName(label)) in written.by.unwrap_or_default().values().enumerate() {
        if by.contains(label) {
            return Err(place.key("by").index(index).problem(format!("`{label}` comes twice")));
        }
        by.push(label.clone());
    }
    let Scalar(MetricName(of)) = written.of;
    Ok(Rollup {
        name,
        of,
        filters: filters.collect::<Result<_, _>>()?,
        by,
        op: written.op.unwrap_or_default().0,
    })
}

fn source_filter(source: Source, patterns: Patterns) -> Result<RollupFilter, String> {
    match source {
        Source::OwnerLabel(_) | Source::OwnerAnnotation(_) => Err(format!(
            "a rollup cannot read `{source}`; give it a rule under `labels`, and name that label here"
        )),
        Source::Label(name) => Ok(RollupFilter::Label(name.into(), patterns)),
        _ => Ok(RollupFilter::Source(Condition { source, patterns })),
    }
}

fn ledger(written: file::Ledger) -> Ledger {
    let model = |model: file::Model| Model {
        mig_slices: model.mig_slices.map(|slices| slices.0.get()),
        idle_watts: model.idle_watts.map(|Scalar(Watts(watts))| watts),
    };
    let mut ledger = Ledger::default();
    ledger.models.extend(written.models.into_iter().flatten().map(|(name, written)| (name, model(written))));
    if let Some(namespaces) = written.reservation_namespaces {
        ledger.reservation_namespaces = namespaces.values().map(|Word(name)| name.clone()).collect();
    }
    ledger
}
