basic_auth: {username: user, password_file: token}
tls_config: {cert_file: tls.crt, key_file: tls.key, insecure_skip_verify: true}
