//! `oauth2` and `sigv4` of `--http-config`, against mocks on loopback.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use labelgraft_tests::{Authority, Dir, Exporter, Finished, Process, Proxy, eventually, labelgraft, run};
use ring::{digest, hmac};
use serde_json::{Value, json};

use crate::history::held;
use crate::recording::{ALL, HOUR, Recording, every, stamp};

/// Every secret here has this in it.
const SECRET: &str = "s3cret";

const ROLE: &str = "arn:aws:iam::123456789012:role/reader";

/// A command that has `config` as its HTTP config, and can find no AWS server but those that a test names.
fn command(dir: &Dir, config: &str, arguments: &[&str]) -> Command {
    let mut command = labelgraft();
    command.env("AWS_EC2_METADATA_DISABLED", "true").env("HOME", dir.path()).env("RUST_LOG", "trace");
    command.args(arguments).arg("--http-config").arg(dir.write("http.yaml", config));
    command
}

fn scrape() -> String {
    format!("labelgraft_gpu_share{{{}}} 1\n", held("H100-0", "vision"))
}

#[track_caller]
fn assert_fails(done: &Finished, code: i32, cause: &str) {
    assert_eq!(done.code, Some(code), "{cause}: {}", done.stderr);
    assert!(done.stderr.contains(cause), "{cause}: {}", done.stderr);
    assert!(!done.stderr.contains(SECRET), "{}", done.stderr);
}

/// A whole request. An `Exporter` keeps neither the method nor the body.
#[derive(Clone, Debug, Default)]
struct Received {
    method: String,
    target: String,
    headers: BTreeMap<String, String>,
    body: Vec<u8>,
}

impl Received {
    fn read(socket: &TcpStream) -> io::Result<Self> {
        let mut reader = BufReader::new(socket);
        let lines: Vec<_> =
            (&mut reader).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
        let (first, headers) = lines.split_first().ok_or(io::ErrorKind::UnexpectedEof)?;
        let first: Vec<_> = first.split(' ').collect();
        let headers = headers.iter().filter_map(|line| line.split_once(": "));
        let headers = headers.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
        let mut request =
            Self { method: first[0].into(), target: first[1].into(), headers, body: Vec::new() };
        let length = request.header("content-length").parse().unwrap_or(0);
        reader.take(length).read_to_end(&mut request.body)?;
        Ok(request)
    }

    fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    fn path_and_query(&self) -> (&str, &str) {
        self.target.split_once('?').unwrap_or((&self.target, ""))
    }

    /// The fields of its query and of its form.
    fn fields(&self) -> BTreeMap<String, String> {
        let query = form_urlencoded::parse(self.path_and_query().1.as_bytes());
        query
            .chain(form_urlencoded::parse(&self.body))
            .map(|(name, value)| (name.into(), value.into()))
            .collect()
    }

    /// The raw answer of `server` to this request, with `prefix` taken off its path.
    fn pass_to(&self, server: SocketAddr, prefix: &str) -> Vec<u8> {
        let headers: String =
            self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let head = format!("{} {} HTTP/1.0\r\n{headers}\r\n", self.method, &self.target[prefix.len()..]);
        let mut socket = TcpStream::connect(server).unwrap();
        socket.write_all(&[head.as_bytes(), &self.body].concat()).unwrap();
        let mut answer = Vec::new();
        socket.read_to_end(&mut answer).unwrap();
        answer
    }
}

/// A server that keeps whole requests, and gives raw answers.
struct Mock {
    url: String,
    requests: Arc<Mutex<Vec<Received>>>,
}

impl Mock {
    fn new(answer: impl Fn(&Received) -> Vec<u8> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = Arc::clone(&mock.requests);
        thread::spawn(move || {
            for mut socket in listener.incoming().flatten() {
                let Ok(request) = Received::read(&socket) else { continue };
                requests.lock().unwrap().push(request.clone());
                socket.write_all(&answer(&request)).ok();
            }
        });
        mock
    }

    fn requests(&self) -> Vec<Received> {
        self.requests.lock().unwrap().clone()
    }
}

fn answer(status: u16, body: impl std::fmt::Display) -> Vec<u8> {
    format!("HTTP/1.0 {status} Mock\r\n\r\n{body}").into_bytes()
}

fn oauth2(token_url: &str, more: &str) -> String {
    format!("oauth2: {{client_id: app, token_url: '{token_url}/token', {more}}}")
}

#[test]
fn a_token_is_renewed_before_it_expires_with_the_secret_of_that_time() {
    let issued = Arc::new(Mutex::new(Vec::new()));
    let issuer = Exporter::scripted({
        let issued = Arc::clone(&issued);
        move |connection| {
            let mut issued = issued.lock().unwrap();
            issued.push(Instant::now());
            // Azure's older endpoint writes the life as a text.
            connection
                .ok(json!({"access_token": (issued.len() - 1).to_string(), "expires_in": "8"}).to_string())
        }
    });
    let store = Exporter::scripted(move |connection| {
        let number: usize = connection.request.header("authorization")["Bearer ".len()..].parse().unwrap();
        let is_valid = issued.lock().unwrap()[number].elapsed() < Duration::from_secs(8);
        if is_valid { connection.ok(scrape()) } else { connection.respond(401, &[], "") }
    });
    let dir = Dir::new();
    dir.write("secret", "first\n");
    let config = oauth2(&format!("http://{}", issuer.address()), "client_secret_file: secret");
    let mut top = Process::spawn(&mut command(&dir, &config, &["top", "--watch", "--proxy", &store.url()]));
    top.wait_until("it has read the store", || !store.requests().is_empty());
    dir.write("secret", "second\n");
    // It reads every five seconds, so the third time is after the end of the first token.
    eventually("it has read thrice", || top.logs().matches("vision").count() >= 3);

    assert!(!top.logs().contains("cannot read"), "{}", top.logs());
    let logins: Vec<_> = issuer.requests().iter().map(|it| it.header("authorization").to_owned()).collect();
    let basic = |secret| format!("Basic {}", BASE64_STANDARD.encode(format!("app:{secret}")));
    assert_eq!(logins[..2], [basic("first"), basic("second")]);
}

#[test]
fn pages_share_one_token_and_keep_it_while_it_cannot_be_renewed() {
    let asked = AtomicUsize::new(0);
    let issuer = Exporter::scripted(move |connection| {
        if asked.fetch_add(1, SeqCst) > 0 {
            return connection.respond(503, &[], "");
        }
        // Long enough for the other requests to need the token too.
        thread::sleep(Duration::from_millis(500));
        connection.ok(r#"{"access_token": "one", "token_type": "bearer", "expires_in": 16}"#)
    });
    let store = Exporter::serving(r#"{"status": "success", "data": {"resultType": "matrix", "result": []}}"#);
    let dir = Dir::new();
    let config = oauth2(&format!("http://{}", issuer.address()), "client_secret: s3cret");
    let mut views =
        command(&dir, &config, &["views", "--prometheus", &format!("http://{}", store.address())]);
    let views = Proxy::spawn(dir, &mut views);
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| views.get("/api/v1/nodes"));
        }
    });
    assert_eq!(issuer.requests().len(), 1);

    let after_loading = |count: &dyn Fn() -> usize| {
        views.get("/api/v1/nodes");
        count()
    };
    eventually("a renewal fails", || after_loading(&|| issuer.requests().len()) > 1);
    let before = store.requests().len();
    eventually("the store is asked again", || after_loading(&|| store.requests().len()) > before);
    assert!(store.requests().iter().all(|request| request.header("authorization") == "Bearer one"));
}

#[test]
fn the_secret_goes_in_the_form_if_the_header_is_refused() {
    let issuer = Mock::new(|request| match request.header("authorization") {
        "" => answer(200, json!({"access_token": "one", "token_type": "Bearer"})),
        _ => answer(400, json!({"error": "invalid_request"})),
    });
    let store = Exporter::serving(scrape());
    let more = "client_secret: 'a&b +', scopes: [read, gpus], endpoint_params: {resource: 'https://store'}";
    let config = oauth2(&issuer.url, more) + "\nhttp_headers: {X-Scope-OrgID: {values: [gpu]}}";
    run(&mut command(&Dir::new(), &config, &["top", "--proxy", &store.url()])).success();

    let login = &issuer.requests()[1];
    let form = json!({
        "client_id": "app",
        "client_secret": "a&b +",
        "grant_type": "client_credentials",
        "resource": "https://store",
        "scope": "read gpus",
    });
    assert_eq!((&*login.method, json!(login.fields()), login.header("x-scope-orgid")), ("POST", form, ""));
    let request = &store.requests()[0];
    assert_eq!([request.header("authorization"), request.header("x-scope-orgid")], ["Bearer one", "gpu"]);
}

#[test]
fn the_token_endpoint_has_its_own_tls_settings() {
    let authority = Authority::new("issuer");
    let issuer = Exporter::serving(r#"{"access_token": "one"}"#);
    issuer.use_tls(&authority.issue("127.0.0.1"), None);
    let store = Exporter::serving(scrape());
    let dir = Dir::new();
    dir.write("ca.pem", authority.certificate());
    let top = |config: &str| run(&mut command(&dir, config, &["top", "--proxy", &store.url()]));
    let trust = "tls_config: {ca_file: ca.pem}";
    top(&oauth2(&issuer.url(), trust)).success();
    assert_fails(&top(&format!("{}\n{trust}", oauth2(&issuer.url(), ""))), 1, "certificate");
}

#[test]
fn a_token_endpoint_that_refuses_is_named_and_not_quoted() {
    let store = Exporter::serving(scrape());
    let refusal = r#"{"error": "invalid_client", "error_description": "s3cret?", "error_codes": [7000215]}"#;
    for (status, body, cause) in [
        (401, refusal, "gave no token: it answered 401 Unauthorized, invalid_client, AADSTS7000215"),
        (400, r#"{"error": "s3cret"}"#, "it answered 400 Bad Request"),
        (302, "", "it answered 302 Found"),
        (200, "<html>s3cret</html>", "not JSON with a bearer token"),
        (200, r#"{"access_token": ""}"#, "not JSON with a bearer token"),
        (200, r#"{"access_token": "s3cret\n"}"#, "not JSON with a bearer token"),
    ] {
        let issuer = Mock::new(move |_| answer(status, body));
        let config = oauth2(&issuer.url, "client_secret: s3cret");
        assert_fails(&run(&mut command(&Dir::new(), &config, &["top", "--proxy", &store.url()])), 1, cause);
    }
    assert!(store.requests().is_empty());
}

/// The signature that AWS would expect of a request, from its specification and without the product's library.
fn signature(request: &Received, signed: &str, scope: &str, secret_key: &str) -> String {
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    let hash = |bytes: &[u8]| hex(digest::digest(&digest::SHA256, bytes).as_ref());
    let mac = |key: Vec<u8>, text: &str| {
        hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), text.as_bytes()).as_ref().to_vec()
    };
    let encode = |text: &str| -> String {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte);
        text.bytes()
            .map(|it| if is_plain(it) { char::from(it).into() } else { format!("%{it:02X}") })
            .collect()
    };
    let (path, query) = request.path_and_query();
    let path = Vec::from_iter(path.split('/').map(encode)).join("/");
    let mut pairs =
        Vec::from_iter(form_urlencoded::parse(query.as_bytes()).map(|it| [encode(&it.0), encode(&it.1)]));
    pairs.sort();
    let query = Vec::from_iter(pairs.iter().map(|pair| pair.join("="))).join("&");
    let headers: String =
        signed.split(';').map(|name| format!("{name}:{}\n", request.header(name))).collect();
    let canonical = [&*request.method, &path, &query, &headers, signed, &hash(&request.body)].join("\n");
    let text =
        ["AWS4-HMAC-SHA256", request.header("x-amz-date"), scope, &hash(canonical.as_bytes())].join("\n");
    let key = scope.split('/').fold(format!("AWS4{secret_key}").into_bytes(), mac);
    hex(&mac(key, &text))
}

/// `KEY/region/service` of a request whose signature is right. The secret of each KEY is `s3cret-KEY`.
#[track_caller]
fn signer(request: &Received) -> String {
    let header = request.header("authorization").strip_prefix("AWS4-HMAC-SHA256 ").unwrap();
    let fields: BTreeMap<_, _> = header.split(',').filter_map(|field| field.trim().split_once('=')).collect();
    let (key, scope) = fields["Credential"].split_once('/').unwrap();
    let signed = fields["SignedHeaders"];
    for name in request.headers.keys().filter(|name| *name == "host" || name.starts_with("x-amz-")) {
        assert!(signed.split(';').any(|it| it == name), "{name} is not signed");
    }
    assert_eq!(
        fields["Signature"],
        signature(request, signed, scope, &format!("{SECRET}-{key}")),
        "{request:?}"
    );
    let scope: Vec<_> = scope.split('/').collect();
    [key, scope[1], scope[2]].join("/")
}

#[test]
fn the_check_of_signatures_agrees_with_an_example_of_aws() {
    let headers = [("host", "example.amazonaws.com"), ("x-amz-date", "20150830T123600Z")];
    let headers = headers.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
    let request = Received { method: "GET".into(), target: "/".into(), headers, body: Vec::new() };
    let (scope, key) =
        ("20150830/us-east-1/service/aws4_request", "wJalrXUtnFEMI/K7MDENG+bPxRfiCYEXAMPLEKEY");
    assert_eq!(
        signature(&request, "host;x-amz-date", scope, key),
        "5fa00fa31553b73ebf1942676e86291e8372ff2a2260956d9b8aae1d763fbf31"
    );
}

#[test]
fn the_queries_and_bodies_of_a_report_are_signed() {
    let prometheus = Recording::default().row("a", "red", &every(30, ALL), &[]).serve();
    let address = prometheus.url().trim_start_matches("http://").parse().unwrap();
    let prefix = "/workspaces/ws%201";
    let gateway = Mock::new(move |request| request.pass_to(address, prefix));
    let config = "sigv4: {region: eu-west-1, access_key: FILE, secret_key: s3cret-FILE}";
    let url = format!("{}{prefix}", gateway.url);
    let dir = Dir::new();
    let mut report = command(&dir, config, &["report", "--prometheus", &url, "-ojson"]);
    let bill = run(report.args(["--from", &stamp(0), "--to", &stamp(2 * HOUR)])).success();
    assert_eq!(serde_json::from_str::<Value>(&bill).unwrap()["rows"][0]["gpu_hours"], 2.0);

    let requests = gateway.requests();
    for request in &requests {
        assert_eq!(signer(request), "FILE/eu-west-1/aps");
        assert!(!request.target.contains('+'), "{}", request.target);
    }
    assert!(requests.iter().any(|request| request.method == "POST" && !request.body.is_empty()));
}

#[test]
fn a_long_query_is_signed_and_keeps_its_meaning() {
    let store = Mock::new(|_| answer(200, scrape()));
    let value = "r&d +é~*=".repeat(1000);
    let query =
        form_urlencoded::Serializer::new(String::new()).extend_pairs([("z", &*value), ("a", "")]).finish();
    let config = "sigv4: {region: eu-west-1, access_key: FILE, secret_key: s3cret-FILE}";
    let url = format!("{}/metrics?{query}", store.url);
    run(&mut command(&Dir::new(), config, &["top", "--proxy", &url])).success();
    let request = &store.requests()[0];
    assert_eq!((&*signer(request), &request.fields()["z"]), ("FILE/eu-west-1/aps", &value));
}

/// AWS's token service and a container's agent. The key that it gives is named after what was asked.
fn aws() -> Mock {
    Mock::new(|request| {
        let expires = "2999-01-01T00:00:00Z";
        let Some(action) = request.fields().remove("Action") else {
            let keys = json!({"AccessKeyId": "POD", "SecretAccessKey": "s3cret-POD", "Token": "t", "Expiration": expires});
            return answer(200, keys);
        };
        let key = format!("{action}Result");
        let keys = format!(
            "<AccessKeyId>{key}</AccessKeyId><SecretAccessKey>s3cret-{key}</SecretAccessKey>\
             <SessionToken>t</SessionToken><Expiration>{expires}</Expiration>"
        );
        answer(
            200,
            format!("<{action}Response><{key}><Credentials>{keys}</Credentials></{key}></{action}Response>"),
        )
    })
}

/// Runs `top` with some `NAME=VALUE` in its environment, in a home that has the profiles `gpu` and `tool`.
fn signed_top(store: &Mock, aws: &Mock, config: &str, variables: &str) -> Finished {
    let dir = Dir::new();
    dir.write(".aws/credentials", "[gpu]\naws_access_key_id = GPU\naws_secret_access_key = s3cret-GPU\n");
    dir.write(
        ".aws/config",
        "[profile gpu]\nregion = us-east-2\n[profile tool]\ncredential_process = true\n",
    );
    dir.write("jwt", "s3cret-jwt");
    let mut top = command(&dir, &format!("sigv4: {{{config}}}"), &["top", "--proxy", &store.url]);
    top.current_dir(dir.path()).env("AWS_ENDPOINT_URL_STS", &aws.url);
    run(top.envs(variables.split(' ').filter_map(|variable| variable.split_once('='))))
}

const KEYS: &str = "AWS_REGION=eu-west-1 AWS_ACCESS_KEY_ID=ENV AWS_SECRET_ACCESS_KEY=s3cret-ENV";

fn web_identity() -> String {
    format!("AWS_REGION=eu-west-1 AWS_ROLE_ARN={ROLE} AWS_WEB_IDENTITY_TOKEN_FILE=jwt")
}

#[test]
fn keys_come_from_the_usual_places() {
    let (store, aws) = (Mock::new(|_| answer(200, scrape())), aws());
    let container =
        format!("AWS_DEFAULT_REGION=us-west-2 AWS_CONTAINER_CREDENTIALS_FULL_URI={}/keys", aws.url);
    for (config, variables, expected, token) in [
        ("", KEYS, "ENV/eu-west-1/aps", ""),
        ("region: us-east-1, service_name: execute-api", KEYS, "ENV/us-east-1/execute-api", ""),
        ("access_key: FILE, secret_key: s3cret-FILE", KEYS, "FILE/eu-west-1/aps", ""),
        ("profile: gpu", KEYS, "GPU/eu-west-1/aps", ""),
        ("", "AWS_PROFILE=gpu", "GPU/us-east-2/aps", ""),
        ("", &container, "POD/us-west-2/aps", "t"),
        ("", &web_identity(), "AssumeRoleWithWebIdentityResult/eu-west-1/aps", "t"),
        (&format!("role_arn: '{ROLE}', external_id: ours"), KEYS, "AssumeRoleResult/eu-west-1/aps", "t"),
    ] {
        signed_top(&store, &aws, config, variables).success();
        let request = store.requests().pop().unwrap();
        assert_eq!((&*signer(&request), request.header("x-amz-security-token")), (expected, token));
    }
    let [_, web_identity, role] = &aws.requests()[..] else { panic!("{:?}", aws.requests()) };
    assert_eq!(web_identity.fields()["WebIdentityToken"], "s3cret-jwt");
    assert_eq!(signer(role), "ENV/eu-west-1/sts");
    assert_eq!([&role.fields()["RoleArn"], &role.fields()["ExternalId"]], [ROLE, "ours"]);
}

#[test]
fn keys_that_cannot_be_had_are_explained() {
    let store = Mock::new(|_| answer(200, scrape()));
    let refusal =
        "<ErrorResponse><Error><Code>AccessDenied</Code><Message>s3cret</Message></Error></ErrorResponse>";
    let aws = Mock::new(move |_| answer(403, refusal));
    let role = format!("region: eu-west-1, role_arn: '{ROLE}'");
    for (config, variables, cause) in [
        ("region: eu-west-1", "", "no keys from the environment, nor the web identity, nor the profile"),
        ("profile: gup", KEYS, "no keys from `profile`"),
        ("profile: tool", KEYS, "`credential_process` is not supported"),
        (&role, KEYS, "no keys from `role_arn`: AccessDenied"),
        (&role, "", "it cannot be asked for: no keys from the environment"),
        // The profile's keys are not used in its place.
        ("", &format!("{} AWS_PROFILE=gpu", web_identity()), "the web identity: AccessDenied"),
    ] {
        assert_fails(&signed_top(&store, &aws, config, variables), 1, cause);
    }
    assert!(store.requests().is_empty());
}

#[test]
fn bad_files_are_named_before_any_server_is_asked() {
    let server = Exporter::serving("");
    let url = format!("http://{}", server.address());
    let with = |more| oauth2(&url, more);
    let sigv4 = "sigv4: {region: eu-west-1, access_key: a, secret_key: s3cret}";
    let dir = Dir::new();
    dir.write("empty", "\n");
    for (config, cause) in [
        ("oauth2: {client_id: app}".to_owned(), "`token_url` is required"),
        ("oauth2:".into(), "oauth2: it is empty"),
        ("sigv4:".into(), "sigv4: it is empty"),
        (
            oauth2(&url.replace("//", "//a:s3cret@"), ""),
            "oauth2.token_url: it cannot have a user or password",
        ),
        (with("client_secret: s3cret, client_secret_file: a"), "it cannot stand beside `client_secret`"),
        (with("client_secret_file: absent"), "absent"),
        (with("client_secret_file: empty"), "it is empty"),
        (with("client_secrte: s3cret"), "did you mean `client_secret`?"),
        (
            with("client_certificate_key: s3cret"),
            "oauth2.client_certificate_key: labelgraft does not support",
        ),
        (with("tls_config: {key: s3cret}"), "oauth2.tls_config.key: labelgraft does not support"),
        (with("tls_config: {cert_file: a}"), "oauth2.tls_config: `cert_file` and `key_file` go together"),
        (with("grant_type: password"), "oauth2.grant_type: only `client_credentials`"),
        (with("endpoint_params: {grant_type: password}"), "endpoint_params.grant_type: only"),
        (with("endpoint_params: {client_secret: s3cret}"), "set it directly under `oauth2`"),
        (with("scopes: a, endpoint_params: {scope: b}"), "it cannot stand beside `scopes`"),
        (
            with("") + "\nauthorization: {credentials: s3cret}",
            "oauth2: it cannot stand beside `authorization`",
        ),
        (with("") + "\n" + sigv4, "http.yaml:2: sigv4: it cannot stand beside `oauth2`"),
        (format!("{sigv4}\nbasic_auth: {{username: a, password: s3cret}}"), "beside `basic_auth`"),
        (format!("{sigv4}\nhttp_headers: {{Host: {{values: a}}}}"), "Host: it cannot stand beside `sigv4`"),
        ("sigv4: {secret_key: s3cret}".into(), "`access_key` and `secret_key` go together"),
        ("sigv4: {access_key: a, secret_key: s3cret}".into(), "it needs `region`"),
        ("sigv4: {external_id: ours}".into(), "external_id: it needs `role_arn`"),
        ("sigv4: {use_fips_sts_endpoint: true}".into(), "use_fips_sts_endpoint: labelgraft does not support"),
        (format!("proxy_url: {url}"), "proxy_url: labelgraft does not support"),
    ] {
        assert_fails(&run(&mut command(&dir, &config, &["top", "--prometheus", &url])), 2, cause);
    }
    let with_password = url.replace("//", "//a:s3cret@");
    assert_fails(
        &run(&mut command(&dir, sigv4, &["top", "--prometheus", &with_password])),
        2,
        "password in the URL",
    );
    assert!(server.requests().is_empty());
}
