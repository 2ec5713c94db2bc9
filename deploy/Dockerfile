# From the top of the repository: docker build -f deploy/Dockerfile -t labelgraft .
FROM rust:1.95-slim-trixie AS build
# For ISA-L, the gzip encoder of the feature `isal`.
RUN apt-get update && apt-get install --yes --no-install-recommends autoconf automake libtool make nasm
WORKDIR /src
COPY . .
RUN cargo build --profile dist --locked -p labelgraft --features isal
RUN deploy/image-root target/dist/labelgraft /image

# No base image: the binary, the libraries that it links and CA certificates.
FROM scratch
LABEL org.opencontainers.image.title="labelgraft" \
      org.opencontainers.image.description="A proxy that puts owners on GPU and Kubernetes metrics" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /image /
ENV PATH=/usr/local/bin
# By number: the kubelet cannot hold a user's name against runAsNonRoot.
USER 65532:65532
EXPOSE 9401
ENTRYPOINT ["/usr/local/bin/labelgraft"]
CMD ["serve", "--config=/etc/labelgraft/config.yaml"]
