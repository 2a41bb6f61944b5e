FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock ./
COPY migrations migrations
COPY crates crates
RUN cargo build --release --locked --bin phylocast \
    && mkdir /data

# It has the C library and the public certificate authorities, and no shell.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /source/target/release/phylocast /usr/local/bin/phylocast
COPY --from=build --chown=65532:65532 /data /data
USER 65532:65532
ENV PHYLOCAST_LISTEN=0.0.0.0:8080 PHYLOCAST_DATA_DIR=/data
# Holds the SQLite file when DATABASE_URL is not set.
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/phylocast"]
CMD ["serve"]
