//! Which recorded price a row pays, and what a bill says where there is none.

use labelgraft_tests::Dir;

use crate::recording::{ALL, Bill, HOUR, Recording, every};

#[test]
fn the_price_with_the_most_of_a_rows_labels_wins() {
    let always = every(60, ALL);
    let mut recording = Recording::default();
    recording
        .row("a", "plain", &always, &[("cluster", "eu")])
        .row("b", "us", &always, &[("cluster", "us")])
        .row("c", "spot", &always, &[("cluster", "eu"), ("node_pool", "spot")])
        .row("d", "both", &always, &[("cluster", "us"), ("node_pool", "spot")])
        .price(4.0, &always, &[("job", "rules"), ("prometheus_replica", "a")])
        .price(3.0, &always, &[("cluster", "us"), ("namespace", "finance"), ("pod", "price-exporter")])
        .price(1.5, &always, &[("node_pool", "spot")])
        // After the first hour, two prices of as many labels are left, and the higher counts.
        .price(1.0, &every(60, -600..HOUR), &[("cluster", "us"), ("node_pool", "spot")]);
    let costs = [("plain", 8.0), ("us", 6.0), ("spot", 3.0), ("both", 4.0)];
    recording.in_both_stores(|url| Bill::of(url, &[]).assert_whole("cost", &costs));
}

#[test]
fn a_label_that_the_ruler_puts_on_all_its_series_is_no_part_of_a_price() {
    let always = every(60, ALL);
    let forced = [("namespace", "monitoring")];
    let mut recording = Recording::default();
    recording.row("a", "red", &always, &[]).price(4.0, &always, &forced);
    Bill::of(&recording.serve().url(), &[]).assert_fails(&["`H100` has no price"]);
    recording.series("cluster:labelgraft_allocation:ratio", &forced, &always, 1.0);
    Bill::of(&recording.serve().url(), &[]).assert_whole("cost", &[("red", 8.0)]);
}

#[test]
fn hours_without_a_price_fail_the_bill_unless_there_are_no_prices() {
    let always = every(60, ALL);
    let mut recording = Recording::default();
    let prometheus =
        recording.row("a", "red", &always, &[]).row("b", "blue", &always, &[("modelName", "L4")]).serve();
    Bill::of(&prometheus.url(), &[]).assert_whole("gpu_hours", &[("red", 2.0), ("blue", 2.0)]);

    let dir = Dir::new();
    let prices = format!("--prices={}", dir.write("prices.yaml", "H100: 4").display());
    let bill = Bill::of(&prometheus.url(), &[&prices]);
    bill.assert_fails(&["`L4` has no price"]);
    assert!(bill.rows[0]["cost"].is_null() && bill.rows[1]["cost"] == 8.0, "{bill:?}");
    Bill::of(&prometheus.url(), &[&prices, "--where=team=red"]).assert_whole("cost", &[("red", 8.0)]);

    Recording::default().price(4.0, &every(60, -600..HOUR), &[]).write_to(&prometheus);
    Bill::of(&prometheus.url(), &["--where=team=red"]).assert_fails(&["`H100` has no price for some"]);
}
