//! The baseline for gzip: nginx passing the unenriched body on, at level 1.

use std::io;
use std::net::TcpStream;

use flate2::read::MultiGzDecoder;
use labelgraft_tests::{Dir, Port, Process, program};

use crate::scenario::Scenario;
use crate::scraper::{Encoding, Scraper};

/// Gives `measure` an nginx that has been seen to pass the body on.
pub(crate) fn run<T>(scenario: &Scenario, measure: impl FnOnce(&Process, &Scraper) -> T) -> T {
    let exporter = scenario.exporter(1);
    let dir = Dir::new();
    let port = Port::reserve();
    let listen = port.address();
    let upstream = exporter.address();
    // One process, so that its CPU time is all of nginx's; and large buffers with no temporary
    // file, since the defaults would charge it for small reads and for writing the body to disk.
    let config = format!(
        "daemon off; master_process off; pid nginx.pid; error_log stderr;
        events {{}}
        http {{
            access_log off;
            client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
            uwsgi_temp_path tmp; scgi_temp_path tmp;
            gzip on; gzip_comp_level 1; gzip_types *; gzip_buffers 16 64k;
            proxy_buffer_size 64k; proxy_buffers 16 64k; proxy_max_temp_file_size 0;
            server {{ listen {listen}; location / {{ proxy_pass http://{upstream}; }} }}
        }}"
    );
    let config = dir.write("nginx.conf", config);
    let mut nginx = Process::spawn(program("nginx").arg("-p").arg(dir.path()).arg("-c").arg(config));
    nginx.wait_until("nginx listens", || TcpStream::connect(listen).is_ok());

    let scraper = Scraper::new(format!("http://{listen}/metrics"), Encoding::Gzip);
    let unpacked = io::copy(&mut MultiGzDecoder::new(scraper.open()), &mut io::sink());
    assert_eq!(unpacked.ok(), Some(scenario.body.len() as u64), "nginx did not pass the body on");
    measure(&nginx, &scraper)
}
