# With http-password.yaml, each key that the docs show for the file of --http-config.
authorization: {type: Bearer, credentials_file: token}
tls_config: {ca_file: ca.crt, cert_file: tls.crt, key_file: tls.key, server_name: localhost, insecure_skip_verify: false}
http_headers:
  X-Value: {values: [value]}
  X-Secret: {secrets: [secret]}
  X-File: {files: [token]}
