//! A rate card's mistakes, and the flags that go with it.

use labelgraft_tests::{Dir, labelgraft, run};

use crate::recording::{ALL, Bill, HOUR, Recording, every};

#[test]
fn an_error_names_the_line_and_the_cause() {
    let dir = Dir::new();
    for (card, cause) in [
        ("currency: EURO\nrates: [{price: 1}]", ":1: currency: `EURO` is not a currency"),
        ("rate:\n- {price: 1}", ":1: rate: unknown key `rate`; did you mean `rates`?"),
        ("currency: EUR\nNVIDIA L4: 0.5", ":2: NVIDIA L4: unknown key"),
        ("rates: []", "give from 1 to 1000 rates"),
        ("rates:\n- {price: 1}\n- {where: {a: b}}", ":3: rates[1]: `price` is required"),
        ("rates:\n- price: €2", ":2: rates[0].price: `€2` is not a price"),
        ("rates:\n- price: -2", "0 or more"),
        ("rates:\n- price: nan", "0 or more"),
        ("rates:\n- {price: 2,5}", ":2: rates[0].5: `5` is no key; a comma ends a value"),
        ("budgets:\n- per_month: 20.000", ":2: budgets[0].per_month: `20.000` could be 20 or 20000"),
        ("rates:\n- price: 1\n  from: 15.11.2026", ":3: rates[0].from: `15.11.2026` is not a time"),
        (
            "rates:\n- price: 1\n  from: 2026-11-15\n  to: 2026-11-15",
            ":4: rates[0].to: it must be after `from`",
        ),
        (
            "rates:\n- price: 1\n  where:\n    node-pool: spot",
            ":4: rates[0].where.node-pool: `node-pool` is not a label's name",
        ),
        ("rates:\n- price: 1\n  where:\n    team:", ":4: rates[0].where.team: give a value"),
        ("rates:\n- price: 1\n  where:\n    modelName: *H100*", ":4: "),
        ("rates:\n- price: 1\n  where:\n    team: !vision", ":4: "),
        ("budgets:\n- {where: {team: a}}", ":2: budgets[0]: give either `per_month` or"),
        ("budgets:\n- {where: {state: free}, per_month: 1}", "only held hours"),
        (&format!("rates:\n{}", "- {price: 1}\n".repeat(1001)), "give from 1 to 1000 rates"),
    ] {
        let mut command = labelgraft();
        command.args(["report", "--prometheus=http://127.0.0.1:1", "--month=last", "--prices"]);
        let refused = run(command.arg(dir.write("prices.yaml", card)));
        assert!(refused.code == Some(2) && refused.stderr.contains(cause), "{card:.80}: {}", refused.stderr);
    }
    for (flags, cause) in [
        ("report -ofocus", "needs a currency"),
        ("report -ofocus --every=week", "a row a day"),
        ("report --every=dya", "the nearest is `day`"),
        ("report --spread-within=cluster", "--spread"),
        ("report --by=currency", "a column of figures has that name"),
        ("statement", "name a folder with --out"),
    ] {
        let refused = run(labelgraft()
            .args(flags.split(' '))
            .args(["--prometheus=http://127.0.0.1:1", "--month=this"]));
        assert!(refused.code == Some(2) && refused.stderr.contains(cause), "{flags}: {}", refused.stderr);
    }
}

#[test]
fn a_rate_that_does_nothing_gets_a_warning() {
    let always = every(60, ALL);
    let mut recording = Recording::default();
    recording.row("a", "red", &always, &[("node_pool", "spot")]).row(
        "b",
        "blue",
        &always,
        &[("modelName", "L4")],
    );
    let (prometheus, dir) = (
        recording.row("c", "", &always, &[("modelName", "L4")]).price(9.0, &always, &[]).serve(),
        Dir::new(),
    );
    let bill = |card: &str, flags: &[&str]| {
        let prices = format!("--prices={}", dir.write("prices.yaml", card).display());
        Bill::over(&prometheus.url(), 0..2 * HOUR, &[&[&*prices], flags].concat())
    };

    let card = "rates:
- {where: {modelName: '*h100*'}, price: 2}
- {where: {node_pool: spot}, price: 1}
- {where: {modelName: [L40, L40S]}, price: 3}
- {where: {modelName: L4}, to: 2025-01-01, price: 7}
- {where: {modelName: B200}, from: 2030-01-01, price: 7}
- {where: {modelName: L4}, price: 0.5}
- {price: 100}";
    // It reads the same as Windows saves it.
    let warned = bill(&format!("\u{feff}{}", card.replace('\n', "\r\n")), &[]);
    assert!(
        warned.code == Some(0) && warned.gives("held", "cost", &[("red", 4.0), ("blue", 1.0)]),
        "{warned:?}"
    );
    let notes = Vec::from_iter(warned.notes.lines());
    assert!(notes.len() == 2 && notes[1].contains("prices.yaml:4 fits no row"), "{warned:?}");
    assert!(
        notes[0].contains("prices.yaml:3 is hidden: an earlier one, such as that at prices.yaml:2"),
        "{warned:?}"
    );

    // A newer price for the same rows is meant to hide the older. For others, it is a mistake.
    let newer = "rates:\n- {where: {modelName: H100}, from: 2025-01-01, price: 3}\n";
    let with = |rate| bill(&format!("{newer}- {{where: {{{rate}}}, price: 2}}\n- {{price: 1}}"), &[]);
    with("modelName: H100").assert_whole("cost", &[("red", 6.0), ("blue", 2.0)]);
    assert!(with("node_pool: spot").notes.contains("prices.yaml:3 is hidden"));
    assert!(with("nodepool: '!spot'").notes.contains("names `nodepool`, and no row"));
    with("node_pool: '!spot'").assert_whole("cost", &[("red", 6.0), ("blue", 4.0)]);

    bill("H-100: 2\nL4: 1", &[]).assert_fails(&["has no `H100`; its nearest is `H-100`"]);
    // With no rates, the recorded prices count. The overhead needs those of the rows that are not chosen too.
    bill("currency: usd", &["--where=team=red"]).assert_whole("cost", &[("red", 18.0)]);
    bill("currency: usd", &["--where=team=red", "--spread"]).assert_fails(&["neither is the overhead"]);
    bill(card, &["--spread", "--spread-within=clutser"]).assert_fails(&["no row has the label `clutser`"]);
}
