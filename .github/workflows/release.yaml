# A tag such as v0.3.0 publishes the image for amd64 and arm64, the chart and the binaries.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  names:
    runs-on: ubuntu-24.04
    outputs:
      version: ${{ steps.names.outputs.version }}
      registry: ${{ steps.names.outputs.registry }}
    steps:
      - uses: actions/checkout@v5
      - name: Check that the tag is the chart's version
        id: names
        run: |
          version=$(yq .version deploy/helm/labelgraft/Chart.yaml)
          if [[ $GITHUB_REF_NAME != "v$version" ]]; then
            echo "The tag is $GITHUB_REF_NAME, but the chart's version is $version." >&2
            exit 1
          fi
          {
            echo "version=$version"
            echo "registry=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}"
          } >>"$GITHUB_OUTPUT"

  image:
    needs: names
    strategy:
      matrix:
        include:
          - {arch: amd64, runner: ubuntu-24.04}
          - {arch: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      packages: write
    env:
      IMAGE: ${{ needs.names.outputs.registry }}/labelgraft:${{ needs.names.outputs.version }}-${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v5
      - name: Build and run
        run: |
          docker build --file deploy/Dockerfile --tag "$IMAGE" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
          docker run --rm "$IMAGE" --version
      - name: Push
        env:
          TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker push "$IMAGE"

  binary:
    needs: names
    strategy:
      matrix:
        include:
          - {arch: amd64, runner: ubuntu-24.04}
          - {arch: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    # An older Debian than the image's, since a binary needs the glibc that it was built with, or a later one.
    container: rust:1.95-bookworm
    env:
      ARCHIVE: labelgraft-${{ needs.names.outputs.version }}-linux-${{ matrix.arch }}.tar.gz
    steps:
      - uses: actions/checkout@v5
      - run: apt-get update && apt-get install --yes --no-install-recommends nasm
      - run: cargo build --profile dist --locked --package labelgraft --features isal
      - run: tar --create --gzip --file "$ARCHIVE" LICENSE --directory target/dist labelgraft
      - uses: actions/upload-artifact@v4
        with:
          name: binary-${{ matrix.arch }}
          path: ${{ env.ARCHIVE }}

  publish:
    needs: [names, image, binary]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
      REGISTRY: ${{ needs.names.outputs.registry }}
      VERSION: ${{ needs.names.outputs.version }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v4
        with:
          pattern: binary-*
          path: assets
          merge-multiple: true
      - name: Join the images under one tag
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          image=$REGISTRY/labelgraft:$VERSION
          docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64"
      - name: Push a chart that names this image
        run: |
          sed --in-place "s|^  repository: \"\"|  repository: $REGISTRY/labelgraft|" deploy/helm/labelgraft/values.yaml
          helm template deploy/helm/labelgraft >/dev/null
          helm package deploy/helm/labelgraft --destination assets
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          helm push "assets/labelgraft-$VERSION.tgz" "oci://$REGISTRY/charts"
      - name: Make the release
        working-directory: assets
        run: |
          sha256sum labelgraft-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes labelgraft-* SHA256SUMS
