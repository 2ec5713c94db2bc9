//! Who can reach the chart's views, and which prices they have.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::chart::{Objects, items, secured, template, text, views_with_login, yaml};

fn with_store(mut values: Value) -> Value {
    values["views"]["prometheusUrl"] = "http://prometheus.invalid".into();
    values
}

fn flags(views: &Objects) -> Vec<String> {
    items(&views.pod().unwrap()["spec"]["containers"][0]["args"]).map(|flag| text(flag).to_owned()).collect()
}

#[test]
fn the_views_are_closed_unless_a_value_says_who_may_read_them() {
    for (values, is_closed) in [
        (json!({}), true),
        (json!({"web": {"tlsSecret": "tls"}}), true),
        (json!({"views": {"open": true}}), false),
        (json!({"web": {"basicAuthUsers": secured()["basicAuthUsers"]}}), false),
        (json!({"web": {"tlsSecret": "tls", "clientCaSecret": "tls"}}), false),
    ] {
        let views = Objects::render(&with_store(values.clone())).part("views");
        assert_eq!(flags(&views).contains(&"--loopback-only".to_owned()), is_closed, "{values}");
    }
}

#[test]
fn the_ingress_leads_to_the_login_proxy_whose_headers_the_views_read() {
    let values = json!({"views": views_with_login(), "networkPolicy": {"enabled": true}});
    let views = Objects::render(&values).part("views");
    for flag in
        ["--user-header=X-Forwarded-User", "--groups-header=X-Forwarded-Groups", "--admin-group=platform"]
    {
        assert!(flags(&views).contains(&flag.to_owned()), "{flag}");
    }
    assert_eq!(views.pod().unwrap()["spec"]["containers"][1]["name"], "login");
    let backend = &views.one("Ingress")["spec"]["rules"][0]["http"]["paths"][0]["backend"]["service"];
    assert_eq!(backend, &json!({"name": "labelgraft-views", "port": {"number": 4180}}));
    for ports in
        [&views.one("Service")["spec"]["ports"], &views.one("NetworkPolicy")["spec"]["ingress"][0]["ports"]]
    {
        assert_eq!(Vec::from_iter(items(ports).map(|port| &port["port"])), [9402, 4180]);
    }
}

#[test]
fn values_that_would_lock_everyone_out_or_do_nothing_are_refused() {
    let ingress = json!({"enabled": true, "host": "gpus.example.com"});
    for (views, cause) in [
        (json!({"ingress": ingress}), "would refuse views.ingress"),
        (json!({"ingress": ingress, "login": {"userHeader": "X-User"}}), "would refuse views.ingress"),
        (json!({"ingress": {"enabled": true}, "open": true}), "views.ingress.host"),
        (json!({"login": {"groupsHeader": "X-Groups"}}), "need views.login.userHeader"),
        (
            json!({"login": {"userHeader": "X-User", "adminGroups": ["ops"]}}),
            "needs views.login.groupsHeader",
        ),
    ] {
        let refused = template(&with_store(json!({"views": views})));
        assert!(refused.code == Some(1) && refused.stderr.contains(cause), "{views}: {}", refused.stderr);
    }
}

#[test]
fn a_price_is_written_once() {
    let rules = json!({"enabled": true, "prices": {"NVIDIA L4": 1}});
    for (views, is_refused) in [
        (json!({"prices": {"NVIDIA L4": 2}}), true),
        (json!({"prices": "rates: [{price: 2}]"}), true),
        (json!({"pricesConfigMap": "prices"}), true),
        (json!({"prices": {"currency": "EUR", "budgets": [{"per_month": 9}]}}), false),
    ] {
        let rendered = template(&with_store(json!({"views": views, "rules": rules})));
        assert_eq!(rendered.stderr.contains("the dashboards would show other costs"), is_refused, "{views}");
        assert_eq!(rendered.code == Some(0), !is_refused, "{views}: {}", rendered.stderr);
    }

    let values = json!({"views": {"pricesConfigMap": "rate-card", "timezone": "Europe/Berlin"}});
    let views = Objects::render(&with_store(values)).part("views");
    assert_eq!(
        views.pod().unwrap()["spec"]["volumes"][0]["projected"]["sources"][1]["configMap"]["name"],
        "rate-card"
    );
    for flag in ["--prices=/etc/labelgraft/prices.yaml", "--timezone=Europe/Berlin"] {
        assert!(flags(&views).contains(&flag.to_owned()), "{flag}");
    }
}

#[test]
fn prices_reach_the_views_as_a_map_or_a_text_and_a_change_restarts_them() {
    let restarts =
        [(json!({"NVIDIA L4": 0.5}), 0.5), (json!("NVIDIA L4: 0.75\n"), 0.75)].map(|(prices, price)| {
            let views = Objects::render(&with_store(json!({"views": {"prices": prices}}))).part("views");
            let file = BASE64_STANDARD.decode(text(&views.one("Secret")["data"]["prices.yaml"])).unwrap();
            assert_eq!(yaml(str::from_utf8(&file).unwrap()), json!({"NVIDIA L4": price}));
            assert!(flags(&views).contains(&"--prices=/etc/labelgraft/prices.yaml".to_owned()));
            views.pod().unwrap()["metadata"]["annotations"].clone()
        });
    assert_ne!(restarts[0], restarts[1]);
}
