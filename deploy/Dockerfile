# `lockjoint serve`, as an image. From the repository's root:
#
#   docker build -f deploy/Dockerfile -t lockjoint .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked -p lockjoint-replay --no-default-features --features quic

FROM debian:bookworm-slim
COPY --from=build /source/target/release/lockjoint /usr/local/bin/lockjoint
RUN install -d -o 65532 -g 65532 /var/lib/lockjoint
USER 65532:65532
# Keep this to keep the server's key.
VOLUME /var/lib/lockjoint
EXPOSE 4000/udp 4001/tcp
ENTRYPOINT ["lockjoint", "serve", "--listen", "0.0.0.0:4000", "--admin", "0.0.0.0:4001", "--key-file", "/var/lib/lockjoint/server.key"]
