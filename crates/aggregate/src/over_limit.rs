//! The series that say which namespaces are past a limit.

use labelgraft_enrich::{Constants, LeftOut};
use labelgraft_exposition::{Label, MetricType, SampleBuf, escape};

use crate::families::Families;

const HELP: &str = "The objects whose detail is left out, because their namespace is past this limit.";

pub(crate) fn write(left_out: &LeftOut, constants: &Constants, computed: &mut Families) {
    for (identity, (namespace, limit, objects)) in (0..).zip(left_out.iter()) {
        let namespace = escape(namespace);
        let own =
            [Label { name: "namespace", value: &namespace }, Label { name: "limit", value: limit.into() }];
        let constants = constants.labels().filter(|constant| own.iter().all(|it| it.name != constant.name));
        let sample = SampleBuf::new(LeftOut::METRIC, own.into_iter().chain(constants), &objects.to_string());
        let family = computed.declare(LeftOut::METRIC, HELP, MetricType::Gauge);
        computed.push(family, identity, |text| {
            text.extend(sample.as_sample().as_str().as_bytes());
            text.push(b'\n');
        });
    }
}
