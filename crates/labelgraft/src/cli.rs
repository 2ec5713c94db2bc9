//! The command line as it is typed.

use std::net::IpAddr;
use std::path::PathBuf;

use bytesize::ByteSize;
use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum};
use http::HeaderName;
use ipnet::IpNet;
use labelgraft_figures::{Every, Filter, Length, Zone};

/// With this, `views` stays within the chart's limit of 256 MiB.
pub(crate) const HISTORY_MEMORY: ByteSize = ByteSize::mib(160);

use crate::logging;

/// A proxy that puts owners on GPU and Kubernetes metrics.
///
/// labelgraft stands between Prometheus and exporters such as dcgm-exporter and kube-state-metrics.
/// It joins each series to its pod, node and namespace, and serves it again with the labels you allow.
#[derive(Parser)]
#[command(name = "labelgraft", version, propagate_version = true, max_term_width = 100)]
#[command(after_help = "Try it with no cluster: labelgraft demo")]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// How logs are written to standard error. RUST_LOG sets their level
    #[arg(long, global = true, value_name = "FORMAT", default_value = "text", display_order = 100)]
    pub log_format: logging::Format,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run the proxy
    #[command(after_help = "Flags win over the config file. Without one:\n  \
        labelgraft serve --upstream dcgm=http://127.0.0.1:9400/metrics --node gpu-7 --pod-labels team")]
    Serve(Serve),
    /// Run the proxy and the pages over a simulated GPU cluster
    Demo {
        /// The address to serve on
        #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:9401")]
        listen: String,
        /// A Prometheus that scrapes the demo, which gives the pages their history
        #[arg(long, value_name = "URL")]
        prometheus: Option<String>,
    },
    /// Put a saved scrape through the pipeline, to standard output
    Enrich {
        #[command(flatten)]
        inputs: Inputs,
        #[command(flatten)]
        scrape: Saved,
    },
    /// Validate a config file, with no network
    Check {
        /// The config file
        #[arg(long, value_name = "FILE")]
        config: PathBuf,
    },
    /// Show each label that a pod gets, why it does not get the others, and which GPUs it holds
    Explain {
        /// The pod
        #[arg(value_name = "NAMESPACE/POD", value_parser = pod_name)]
        pod: (String, String),
        #[command(flatten)]
        inputs: Inputs,
        #[command(flatten)]
        cluster: ClusterFlags,
        /// The form of the report
        #[arg(long, short, default_value = "text")]
        output: Output,
    },
    /// Show what the added labels cost in series and bytes
    #[command(after_help = "With no SCRAPE and nothing on standard input, the upstream is scraped.")]
    Cardinality {
        #[command(flatten)]
        inputs: Inputs,
        #[command(flatten)]
        scrape: Saved,
        /// The form of the report
        #[arg(long, short, default_value = "text")]
        output: Output,
    },
    /// Show who holds the GPUs now, and how busy they are
    #[command(after_help = "One team's people:\n  \
        labelgraft top --prometheus http://127.0.0.1:9090 --by user --where team=vision")]
    Top(Top),
    /// Print a bill: GPU-hours, energy and cost over a period
    #[command(after_help = "A month by team, for a spreadsheet:\n  \
        labelgraft report --prometheus http://127.0.0.1:9090 --month 2026-11 --timezone Europe/Berlin -o csv")]
    Report(Report),
    /// Write a statement for each team or person: what is due, what was idle, and what to do
    #[command(after_help = "Last month's statements, and each person's weekly digest:\n  \
        labelgraft statement --prometheus http://127.0.0.1:9090 --month last --prices prices.yaml --out statements\n  \
        labelgraft statement --prometheus http://127.0.0.1:9090 --last 7d --by user -o markdown")]
    Statement(Statement),
    /// Serve the pages of the cluster, its nodes, its jobs, its people and its bill
    #[command(after_help = "Without --user-header, whoever can reach the pages sees every team's figures.")]
    Views(Views),
    /// Say what would spoil a bill: a short retention, missing prices, or GPUs with no team
    #[command(
        after_help = "It exits with 1 only if it cannot read the ledger from the store. `helm test` runs it."
    )]
    Doctor(Doctor),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the JSON Schema of the config file
    Schema,
}

#[derive(Args)]
#[command(group = ArgGroup::new("upstreams").args(["config", "upstream"]).required(true).multiple(true))]
pub(crate) struct Serve {
    /// The config file. It is reloaded when it changes, and on SIGHUP
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The address to serve on [default: :9401, which is IPv4 and IPv6]
    #[arg(long, value_name = "ADDR")]
    pub listen: Option<String>,
    /// An exporter, named after its kind: dcgm, amd, kube-state-metrics, cadvisor, kepler or generic. Repeats
    #[arg(long, value_name = "KIND=URL")]
    pub upstream: Vec<String>,
    #[command(flatten)]
    pub cluster: ClusterFlags,
    /// The output of `kubectl get -o json` or `-o yaml`, in place of an API server. Repeats
    #[arg(long, value_name = "FILE")]
    pub objects: Vec<PathBuf>,
    /// The pod labels to copy; `*` is a wildcard and `!` excludes
    #[arg(long, value_name = "KEY,...", value_delimiter = ',')]
    pub pod_labels: Vec<String>,
    /// The pod annotations to copy
    #[arg(long, value_name = "KEY,...", value_delimiter = ',')]
    pub pod_annotations: Vec<String>,
    /// The node labels to copy
    #[arg(long, value_name = "KEY,...", value_delimiter = ',')]
    pub node_labels: Vec<String>,
    /// The node annotations to copy
    #[arg(long, value_name = "KEY,...", value_delimiter = ',')]
    pub node_annotations: Vec<String>,
    /// The namespace labels to copy
    #[arg(long, value_name = "KEY,...", value_delimiter = ',')]
    pub namespace_labels: Vec<String>,
    /// The namespace annotations to copy
    #[arg(long, value_name = "KEY,...", value_delimiter = ',')]
    pub namespace_annotations: Vec<String>,
}

#[derive(Args)]
#[command(group = ArgGroup::new("source").args(["prometheus", "proxy"]).required(true))]
pub(crate) struct Top {
    /// A server with Prometheus' query API
    #[arg(long, value_name = "URL")]
    pub prometheus: Option<String>,
    /// A running labelgraft, in place of Prometheus
    #[arg(long, value_name = "URL")]
    pub proxy: Option<String>,
    #[command(flatten)]
    pub figures: FigureFlags,
    /// The form of the figures
    #[arg(long, short, default_value = "table")]
    pub output: SheetFormat,
    /// Show only those who hold idle GPUs, with the most first
    #[arg(long)]
    pub idle: bool,
    /// Show the figures again every 5 seconds
    #[arg(long)]
    pub watch: bool,
}

#[derive(Args)]
pub(crate) struct Report {
    #[command(flatten)]
    pub bill: BillFlags,
    /// The form of the bill
    #[arg(long, short, default_value = "table")]
    pub output: ReportFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum ReportFormat {
    Table,
    Csv,
    Json,
    /// CSV in the FinOps FOCUS format, with a row a day
    Focus,
}

#[derive(Args)]
pub(crate) struct Statement {
    #[command(flatten)]
    pub bill: BillFlags,
    /// The folder for the statements and their index [default for Markdown: standard output]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The form of the statements
    #[arg(long, short, default_value = "html")]
    pub output: StatementFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum StatementFormat {
    /// A page that prints well, and its lines as CSV
    Html,
    /// A short text for mail or chat
    Markdown,
}

#[derive(Args)]
#[command(group = ArgGroup::new("period").args(["month", "from", "last"]).required(true))]
pub(crate) struct BillFlags {
    /// A server with Prometheus' query API
    #[arg(long, value_name = "URL")]
    pub prometheus: String,
    /// A calendar month such as 2026-11, or `last`, or `this` so far
    #[arg(long, value_name = "YYYY-MM")]
    pub month: Option<String>,
    /// The start of the period, such as 2026-11-01T00:00:00Z
    #[arg(long, value_name = "TIME", requires = "to")]
    pub from: Option<String>,
    /// The end of the period, which is not a part of it
    #[arg(long, value_name = "TIME", requires = "from", conflicts_with_all = ["month", "last"])]
    pub to: Option<String>,
    /// The time up to now, such as 7d or 12h
    #[arg(long, value_name = "DURATION")]
    pub last: Option<Length>,
    /// The zone of the month, of times without an offset, and of the times that are shown
    #[arg(long, value_name = "ZONE", default_value = "UTC")]
    pub timezone: Zone,
    #[command(flatten)]
    pub figures: FigureFlags,
    /// A rate card, or each model's price for a GPU-hour, in YAML [default: the recorded prices]
    #[arg(long, value_name = "FILE")]
    pub prices: Option<PathBuf>,
    /// Give a row for each day, week or month in --timezone. Weeks begin on Monday
    #[arg(long, value_name = "day|week|month", value_parser = every)]
    pub every: Option<Every>,
    /// Put the cost of free and unknown hours on the held rows as overhead, in proportion to their cost
    #[arg(long)]
    pub spread: bool,
    /// Spread only among the rows that agree in these labels
    #[arg(long, value_name = "LABEL,...", value_delimiter = ',', requires = "spread")]
    pub spread_within: Vec<String>,
    /// Exit with 1 if the store has less than this part of the GPU-hours
    #[arg(long, value_name = "RATIO", default_value = "0.95", value_parser = ratio)]
    pub min_coverage: f64,
}

#[derive(Args)]
#[command(group = ArgGroup::new("source").args(["prometheus", "proxy"]).required(true))]
pub(crate) struct Views {
    /// A server with Prometheus' query API
    #[arg(long, value_name = "URL")]
    pub prometheus: Option<String>,
    /// A running labelgraft, in place of Prometheus. The pages then have no history
    #[arg(long, value_name = "URL")]
    pub proxy: Option<String>,
    /// The server's credentials and TLS settings, as promtool takes them
    #[arg(long, value_name = "FILE")]
    pub http_config: Option<PathBuf>,
    /// The address to serve on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:9402")]
    pub listen: String,
    /// A rate card, or each model's price for a GPU-hour, in YAML [default: the recorded prices]
    #[arg(long, value_name = "FILE")]
    pub prices: Option<PathBuf>,
    /// The zone of the pages' times, and of the bills' days and months
    #[arg(long, value_name = "ZONE", default_value = "UTC")]
    pub timezone: Zone,
    /// The memory for the hours that are remembered. A month of 1,000 GPUs takes about 30 MiB
    #[arg(long, value_name = "SIZE", default_value_t = HISTORY_MEMORY)]
    pub history_memory: ByteSize,
    /// TLS and passwords for the pages, in the format of Prometheus' web config
    #[arg(long, value_name = "FILE")]
    pub web_config_file: Option<PathBuf>,
    /// Answer only the probes, unless a request comes over loopback, as from a port-forward
    #[arg(long, conflicts_with = "user_header")]
    pub loopback_only: bool,
    /// The header in which a login proxy names the person. Each then sees only their own jobs and their teams'
    #[arg(long, value_name = "NAME")]
    pub user_header: Option<HeaderName>,
    /// The header with the person's groups, separated by commas. A group sees the team of its name
    #[arg(long, value_name = "NAME", requires = "user_header")]
    pub groups_header: Option<HeaderName>,
    /// A group that sees everything. May be repeated
    #[arg(long, value_name = "GROUP", requires = "groups_header", num_args = 1.., value_parser = group)]
    pub admin_group: Vec<String>,
    /// The addresses, beside loopback, from which those headers are believed. May be repeated
    #[arg(long, value_name = "CIDR", requires = "user_header", num_args = 1.., value_parser = address_range)]
    pub trusted_proxy: Vec<IpNet>,
}

#[derive(Args)]
pub(crate) struct Doctor {
    /// A server with Prometheus' query API
    #[arg(long, value_name = "URL")]
    pub prometheus: String,
    /// The server's credentials and TLS settings, as promtool takes them
    #[arg(long, value_name = "FILE")]
    pub http_config: Option<PathBuf>,
    /// A rate card, or each model's price for a GPU-hour, in YAML [default: the recorded prices]
    #[arg(long, value_name = "FILE")]
    pub prices: Option<PathBuf>,
    /// The zone of the rate card's dates
    #[arg(long, value_name = "ZONE", default_value = "UTC")]
    pub timezone: Zone,
}

fn group(text: &str) -> Result<String, &'static str> {
    match text.trim() {
        "" => Err("a group needs a name"),
        name if name.contains(',') => Err("a comma separates groups, so give each by itself"),
        name => Ok(name.to_owned()),
    }
}

fn address_range(text: &str) -> Result<IpNet, &'static str> {
    let one_address = || text.parse::<IpAddr>().ok().map(IpNet::from);
    text.parse().ok().or_else(one_address).ok_or("write a range such as 10.0.0.0/24, or one address")
}

#[derive(Args)]
pub(crate) struct FigureFlags {
    /// The server's credentials and TLS settings, as promtool takes them
    #[arg(long, value_name = "FILE")]
    pub http_config: Option<PathBuf>,
    /// The labels to group by
    #[arg(long, value_name = "LABEL,...", value_delimiter = ',', default_value = "team")]
    pub by: Vec<String>,
    /// Keep the rows whose label fits; `*` is a wildcard and a leading `!` excludes. Repeats
    #[arg(long = "where", value_name = "LABEL=PATTERN")]
    pub filters: Vec<Filter>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum SheetFormat {
    Table,
    Csv,
    Json,
}

#[derive(Args)]
pub(crate) struct ClusterFlags {
    /// Keep this node and its pods only
    #[arg(long, value_name = "NAME")]
    pub node: Option<String>,
    /// [default: $KUBECONFIG, ~/.kube/config, then the service account]
    #[arg(long, value_name = "FILE", conflicts_with = "objects")]
    pub kubeconfig: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Inputs {
    /// The config file
    #[arg(long, value_name = "FILE")]
    pub config: PathBuf,
    /// The output of `kubectl get pods,nodes,namespaces -A -o json` or `-o yaml`, in place of the config's cluster. Repeats
    #[arg(long, value_name = "FILE")]
    pub objects: Vec<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Saved {
    /// The upstream that the scrape is from, where the config has several
    #[arg(long, value_name = "NAME")]
    pub upstream: Option<String>,
    /// The format of the saved scrape
    #[arg(long, default_value = "text")]
    pub format: Format,
    /// The saved scrape [default: standard input]
    #[arg(value_name = "SCRAPE")]
    pub file: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Format {
    Text,
    Openmetrics,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Output {
    Text,
    Json,
}

fn every(text: &str) -> Result<Every, String> {
    crate::yaml::one_of("length", text)
}

fn ratio(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|ratio| (0.0..=1.0).contains(ratio)).ok_or("expected a number from 0 to 1")
}

fn pod_name(text: &str) -> Result<(String, String), &'static str> {
    let is_name = |name: &str| !name.is_empty() && !name.contains(['/', ',', '=']);
    let (namespace, pod) = text
        .split_once('/')
        .filter(|(namespace, pod)| is_name(namespace) && is_name(pod))
        .ok_or("expected a namespace and a pod, such as ml/train-0")?;
    Ok((namespace.to_owned(), pod.to_owned()))
}
