//! What the status page says of a case.

use labelgraft_tests::Proxy;

use crate::case::Stage;

#[test]
fn a_card_in_doubt_is_not_free_and_the_unplaced_are_named() {
    let stage = Stage::of("holders/shared-resource-unnamed");
    let proxy = Proxy::serve_in(stage.dir, &stage.config);
    proxy.scrape();
    let page = proxy.get("/").text().to_owned();
    assert!(page.contains(r#"class="card holders-not-known""#), "{page}");
    assert!(!page.contains(r#"class="card free""#), "{page}");
    assert!(page.contains("on no known card: red/a"), "{page}");
}
