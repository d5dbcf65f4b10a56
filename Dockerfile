FROM golang:1.27-bookworm AS build
# The image's Go may be a patch behind what go.mod asks for.
ENV CGO_ENABLED=0 GOTOOLCHAIN=auto
# The local models are slow without it.
ENV GOEXPERIMENT=simd
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    go build -trimpath -ldflags='-s -w' -o /mindful-harness ./cmd/mindful-harness

FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /mindful-harness /usr/local/bin/
RUN useradd --create-home --uid 10001 mindful
USER 10001
WORKDIR /home/mindful
EXPOSE 7463
ENTRYPOINT ["mindful-harness"]
CMD ["serve", "--listen", "0.0.0.0:7463"]
