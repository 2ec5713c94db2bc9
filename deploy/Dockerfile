# From the top of the repository: docker build -f deploy/Dockerfile -t labelgraft .
#
# Both stages are the same Debian release, because the binary links against its glibc.
FROM rust:1.95-slim-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked -p labelgraft

# glibc, libgcc and CA certificates; no shell and no package manager.
FROM gcr.io/distroless/cc-debian12:nonroot
LABEL org.opencontainers.image.title="labelgraft" \
      org.opencontainers.image.description="A proxy that puts owners on GPU and Kubernetes metrics" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /src/LICENSE /usr/share/doc/labelgraft/LICENSE
COPY --from=build /src/target/release/labelgraft /usr/local/bin/labelgraft
# By number: the kubelet cannot hold a user's name against runAsNonRoot.
USER 65532:65532
EXPOSE 9401
ENTRYPOINT ["/usr/local/bin/labelgraft"]
CMD ["serve", "--config=/etc/labelgraft/config.yaml"]
