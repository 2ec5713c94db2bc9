//! The simulator's body, made as awkward as real ones are. It lists its pods in one order in every family, and
//! gives a family's lines the same label names.

const SEED: u64 = 1;

/// Each family's pods in another order, as kube-state-metrics gives them. A pod's lines stay together.
pub(crate) fn pods_reordered(body: &str) -> String {
    shuffle_within_families(body, |one, next| pod(one) == pod(next))
}

/// Each family's lines in any order.
pub(crate) fn lines_shuffled(body: &str) -> String {
    shuffle_within_families(body, |_, _| false)
}

/// Every second sample with one more label. It comes first, so that all the others change their places.
pub(crate) fn label_names_alternating(body: &str) -> String {
    let line = |(index, line): (usize, &str)| {
        if index % 2 == 0 || is_comment(line) {
            line.to_owned()
        } else {
            line.replacen('{', "{odd=\"1\",", 1)
        }
    };
    body.split_inclusive('\n').enumerate().map(line).collect()
}

fn shuffle_within_families(body: &str, stay_together: impl Fn(&str, &str) -> bool) -> String {
    let mut random = fastrand::Rng::with_seed(SEED);
    let lines = Vec::from_iter(body.split_inclusive('\n'));
    let mut shuffled = String::with_capacity(body.len());
    for run in lines.chunk_by(|one, next| !is_comment(one) && !is_comment(next)) {
        let mut groups = Vec::from_iter(run.chunk_by(|one, next| stay_together(one, next)));
        random.shuffle(&mut groups);
        shuffled.extend(groups.into_iter().flatten().copied());
    }
    shuffled
}

fn is_comment(line: &str) -> bool {
    line.starts_with('#')
}

fn pod(line: &str) -> Option<&str> {
    line.split_once(",pod=\"")?.1.split('"').next()
}
