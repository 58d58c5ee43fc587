# The image leaves out the in-process Temporal server, so it needs TEMPORAL_ADDRESS.
FROM --platform=$BUILDPLATFORM golang:1.26-alpine AS build
ARG TARGETOS TARGETARCH
ARG VERSION=dev
# Fetch the toolchain that go.mod names if the image's is older.
ENV GOTOOLCHAIN=auto
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -tags noembed -trimpath -ldflags "-s -w -X sluice/internal/cli.version=$VERSION" -o /out/sluice .

FROM alpine:3.23
RUN adduser -D -H -u 10001 sluice && install -d -o sluice -g sluice -m 0700 /data
COPY --from=build /out/sluice /usr/local/bin/sluice
USER 10001:10001
ENV SLUICE_ADDR=0.0.0.0:8080 SLUICE_DATA_DIR=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=3s --start-period=30s CMD ["wget", "-q", "-O", "/dev/null", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["sluice"]
CMD ["serve"]
