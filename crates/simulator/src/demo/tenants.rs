//! The demo's namespaces, queues and long-lived pods.

use super::nodes::{
    A100_1, AMD, DRA, FAULTY, H100_1, H100_2, H100_3, INSTANCES, KAI, KAI_NAME, MIG, MIG_2, PARTITIONED_CARD,
    SLICED, SYSTEM, VGPU, founded,
};
use super::{DAY, HOUR, readings};
use crate::dra::Claim;
use crate::ident;
use crate::job::KUEUE_LABEL;
use crate::kai::{RESERVATION_NAMESPACE, Request};
use crate::load::Load;
use crate::objects::jobs::kueue;
use crate::pod::{Part, Pod};
use crate::snapshot::Namespace;
use crate::volcano::Queue;
use crate::workload::Workload;

pub(super) const QUEUES: [Queue; 4] = [
    Queue { name: "batch", capacity: 4, weight: 1 },
    Queue { name: "finetune", capacity: 8, weight: 2 },
    Queue { name: "pretrain", capacity: 20, weight: 4 },
    Queue { name: "training", capacity: 8, weight: 2 },
];

pub(super) const KUEUE_QUEUE: kueue::Queue =
    kueue::Queue { cluster_queue: "research", namespace: "search", local_queue: "experiments", quota: 4 };

const OPERATOR_NAMESPACE: &str = "gpu-operator";

pub(super) fn namespaces(start: i64) -> Vec<Namespace> {
    let namespace = |(name, cost_center, team): (&str, &str, &str)| {
        let mut labels = vec![("cost-center", cost_center.to_owned()), ("team", team.to_owned())];
        if name == OPERATOR_NAMESPACE {
            // The API server refuses an admin claim in a namespace without this.
            labels.push(("resource.kubernetes.io/admin-access", "true".to_owned()));
        }
        Namespace { name: name.to_owned(), created: founded(start), labels }
    };
    [
        ("llm", "cc-1001", "language"),
        ("vision", "cc-1002", "vision"),
        ("speech", "cc-1003", "speech"),
        ("search", "cc-2001", "search"),
        ("platform", "cc-9000", "platform"),
        (OPERATOR_NAMESPACE, "cc-9000", "platform"),
        (RESERVATION_NAMESPACE, "cc-9000", "platform"),
    ]
    .map(namespace)
    .into()
}

pub(super) fn pods(start: i64) -> Vec<Pod> {
    [
        whole_cards(start),
        mig(start),
        time_sliced(start),
        vgpu(start),
        kai(start),
        dra(start),
        readings::pods(start),
        without_a_card(start),
        amd(start),
    ]
    .concat()
}

/// The pods of a Job that Kueue keeps suspended, because it needs more than is left of the quota.
pub(super) fn withheld_pods(start: i64) -> Vec<Pod> {
    let job = Workload::job(KUEUE_QUEUE.namespace, "query-rewriter", start - HOUR / 2)
        .team("search")
        .user(7)
        .label(KUEUE_LABEL, KUEUE_QUEUE.local_queue);
    vec![job.pod(0).holds(0..2), job.pod(1).holds(0..2)]
}

fn whole_cards(start: i64) -> Vec<Pod> {
    let pretrain = Workload::volcano_job("llm", "pretrain-70b", "pretrain", start - 3 * DAY)
        .team("language")
        .user(1)
        .load(Load::wave(0.93, 0.06, 240.0));
    let detector = Workload::pytorch_job("vision", "detector", "finetune", start - 9 * HOUR)
        .team("vision")
        .user(3)
        .load(Load::wave(0.72, 0.2, 150.0));
    let asr = Workload::volcano_job("speech", "asr-finetune", "finetune", start - 5 * HOUR)
        .user(5)
        .load(Load::wave(0.45, 0.25, 200.0));
    let chat = Workload::deployment("llm", "chat-api", start - 12 * DAY)
        .team("language")
        .user(2)
        .load(Load::wave(0.55, 0.3, 600.0));
    let ranker =
        Workload::deployment("search", "ranker", start - 8 * DAY).user(7).load(Load::wave(0.3, 0.15, 420.0));
    let forgotten =
        Workload::stateful_set("vision", "notebook-user-04", start - 4 * DAY).team("vision").user(4);
    let intruder =
        Workload::bare("platform", "debug-shell", start - 2 * HOUR).user(9).load(Load::wave(0.8, 0.1, 90.0));
    vec![
        pretrain.pod(0).on(H100_1).holds(0..4),
        pretrain.pod(1).on(H100_1).holds(4..8),
        pretrain.pod(2).on(H100_2).holds(0..4),
        chat.pod(0).on(H100_2).holds([4]),
        chat.pod(1).on(H100_2).holds([5]),
        detector.pod(0).on(H100_3).holds(0..2),
        detector.pod(1).on(H100_3).holds(2..4),
        forgotten.pod(0).on(H100_3).holds([4]),
        intruder.pod(0).on(H100_3).uses(7, Part::Unasked),
        asr.pod(0).on(A100_1).holds([0]),
        asr.pod(1).on(A100_1).holds([1]),
        ranker.pod(0).on(A100_1).holds([2]),
        ranker.pod(1).on(FAULTY).holds([0]),
    ]
}

fn mig(start: i64) -> Vec<Pod> {
    let embedder = Workload::deployment("search", "embedder", start - 6 * DAY)
        .team("search")
        .user(8)
        .load(Load::wave(0.6, 0.25, 300.0));
    let ocr =
        Workload::deployment("vision", "ocr", start - 5 * DAY).user(4).load(Load::wave(0.4, 0.2, 180.0));
    let notebook = Workload::stateful_set("speech", "notebook-user-06", start - DAY)
        .team("speech")
        .user(6)
        .load(Load::wave(0.2, 0.18, 330.0));
    let place =
        |pod: Pod, card: usize, nth: usize| pod.on(MIG).uses(card, Part::Instance(INSTANCES[card][nth]));
    vec![
        place(embedder.pod(0), 0, 0),
        place(ocr.pod(0), 0, 1),
        place(notebook.pod(0), 0, 2),
        place(embedder.pod(1), 1, 0),
        place(ocr.pod(1), 1, 1),
        place(embedder.pod(2), 2, 1),
        embedder.pod(3).on(MIG_2).uses(0, Part::Instance(INSTANCES[0][0])),
        ocr.pod(2).on(MIG_2).uses(0, Part::Instance(INSTANCES[0][1])),
    ]
}

/// The loads on one card add up, so they are small enough to stay under 1 together.
fn time_sliced(start: i64) -> Vec<Pod> {
    let tts = Workload::deployment("speech", "tts", start - 7 * DAY)
        .team("speech")
        .user(5)
        .load(Load::wave(0.22, 0.1, 210.0));
    let thumbnails = Workload::deployment("vision", "thumbnails", start - 2 * DAY)
        .user(3)
        .load(Load::wave(0.12, 0.08, 130.0));
    let place = |pod: Pod, card, replica| pod.on(SLICED).uses(card, Part::Replica(replica));
    vec![
        place(tts.pod(0), 0, 0),
        place(thumbnails.pod(0), 0, 2),
        place(tts.pod(2), 1, 0),
        place(thumbnails.pod(1), 1, 1),
        place(thumbnails.pod(2), 2, 0),
        place(tts.pod(1), 2, 1),
    ]
}

fn vgpu(start: i64) -> Vec<Pod> {
    let reranker = Workload::deployment("search", "reranker", start - 3 * DAY)
        .team("search")
        .user(7)
        .load(Load::wave(0.35, 0.12, 270.0));
    let guard =
        Workload::deployment("llm", "guardrail", start - 4 * DAY).user(2).load(Load::wave(0.18, 0.08, 160.0));
    let half = Part::Vgpu { memory_mib: 23_034, cores: 50 };
    let quarter = Part::Vgpu { memory_mib: 8192, cores: 25 };
    vec![
        reranker.pod(0).on(VGPU).uses(0, half),
        guard.pod(0).on(VGPU).uses(0, quarter),
        reranker.pod(1).on(VGPU).uses(1, half),
        guard.pod(1).on(VGPU).uses(2, quarter),
    ]
}

fn kai(start: i64) -> Vec<Pod> {
    let captioner = Workload::deployment("vision", "captioner", start - 3 * DAY)
        .team("vision")
        .user(3)
        .label("kai.scheduler/queue", "inference")
        .load(Load::wave(0.34, 0.12, 230.0));
    let diarizer = Workload::deployment("speech", "diarizer", start - 2 * DAY)
        .user(6)
        .label("kai.scheduler/queue", "inference")
        .load(Load::wave(0.17, 0.07, 170.0));
    let half = Part::Fraction(Request::Fraction(0.5));
    let by_memory = Part::Fraction(Request::MemoryMib(11_500));
    vec![
        reservation(0, start - 3 * DAY),
        captioner.pod(0).on(KAI).uses(0, half),
        diarizer.pod(0).on(KAI).uses(0, by_memory),
        reservation(1, start - 3 * DAY),
        captioner.pod(1).on(KAI).uses(1, half),
        reservation(2, start - 2 * DAY),
        diarizer.pod(1).on(KAI).uses(2, by_memory),
    ]
}

/// The pod that KAI makes when a card gets its first user.
fn reservation(card: usize, created: i64) -> Pod {
    let name = format!("gpu-reservation-{KAI_NAME}-{}", ident::suffix(&card.to_string(), 5));
    let pod = Workload::bare(RESERVATION_NAMESPACE, "gpu-reservation", created).pod(card);
    Pod { name, container: "resource-reservation", ..pod }.on(KAI).uses(card, Part::Reserved)
}

fn dra(start: i64) -> Vec<Pod> {
    let distiller = Workload::stateful_set("llm", "distiller", start - 2 * DAY)
        .team("language")
        .user(1)
        .load(Load::wave(0.7, 0.15, 260.0));
    let suggest = Workload::deployment("search", "suggest", start - 5 * DAY)
        .team("search")
        .user(7)
        .load(Load::wave(0.28, 0.12, 190.0));
    let exporter = Workload::daemon_set(OPERATOR_NAMESPACE, "nvidia-dcgm-exporter-dra", founded(start))
        .label("app", "nvidia-dcgm-exporter-dra");
    let shared = Claim::Shared { name: "suggest-gpu", pods: 2 };
    vec![
        distiller.pod(0).on(DRA).claims(0..2, Claim::Own),
        suggest.pod(0).on(DRA).claims([2], shared),
        suggest.pod(1).on(DRA).claims([2], shared),
        exporter.pod(0).on(DRA).claims(0..4, Claim::Admin),
    ]
}

fn amd(start: i64) -> Vec<Pod> {
    let summariser = Workload::deployment("llm", "summariser", start - 4 * DAY)
        .team("language")
        .user(2)
        .load(Load::wave(0.62, 0.2, 340.0));
    let keywords =
        Workload::deployment("speech", "keywords", start - 3 * DAY).user(5).load(Load::wave(0.5, 0.2, 250.0));
    let speller =
        Workload::deployment("search", "speller", start - 2 * DAY).user(8).load(Load::wave(0.35, 0.1, 200.0));
    let place = |pod: Pod, partition| pod.on(AMD).uses(PARTITIONED_CARD, Part::Partition(partition));
    vec![
        summariser.pod(0).on(AMD).uses(0, Part::AmdCard).uses(1, Part::AmdCard),
        place(keywords.pod(0), 0),
        place(speller.pod(0), 4).uses(PARTITIONED_CARD, Part::Partition(5)),
    ]
}

/// Pods that wait for GPUs, have given them back, or need none.
fn without_a_card(start: i64) -> Vec<Pod> {
    let waiting =
        Workload::volcano_job("llm", "long-context", "pretrain", start - HOUR).team("language").user(2);
    let tokenizer =
        Workload::volcano_job("llm", "tokenizer", "pretrain", start - 5 * DAY).team("language").user(1);
    let segmenter =
        Workload::volcano_job("vision", "segmenter", "finetune", start - 2 * DAY).team("vision").user(4);
    let export = Workload::job("speech", "export-onnx", start - DAY).user(6);
    let backfill = Workload::job("search", "backfill", start - 20 * HOUR).team("search").user(8);
    let gateway = Workload::deployment("platform", "gateway", start - 20 * DAY).user(9);
    vec![
        waiting.pod(0).holds(0..4),
        waiting.pod(1).holds(0..4),
        tokenizer.pod(0).on(H100_1).holds(0..2).exits_after(6 * HOUR, 0),
        segmenter.pod(0).on(H100_3).holds(0..4).exits_after(HOUR, 1),
        export.pod(0).on(A100_1).holds([0]).exits_after(900, 0),
        backfill.pod(0).on(FAULTY).holds([2]).exits_after(2 * HOUR, 1),
        gateway.pod(0).on(SYSTEM),
        gateway.pod(1).on(SYSTEM),
    ]
}
