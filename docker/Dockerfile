# From the repository's root: docker build -f docker/Dockerfile -t bracket .
# docs/installing.md says how to run it.

FROM debian:12-slim AS build
WORKDIR /src
COPY scripts/install scripts/packages.txt scripts/
RUN scripts/install
COPY . .
RUN cmake -B build -G Ninja -DBRACKET_TESTS=OFF \
    && ninja -C build -j "$(nproc)" package

FROM debian:12-slim
# The package brings the libraries that it needs. The user comes first, to have a fixed number.
RUN --mount=type=bind,from=build,source=/src/build,target=/mnt \
    groupadd --gid 10001 bracket \
    && useradd --uid 10001 --gid bracket --shell /usr/sbin/nologin bracket \
    && install --directory --owner bracket --group bracket /models \
    && apt-get update \
    && apt-get install --yes --no-install-recommends /mnt/bracket_*.deb \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/*

# Options after the image's name add to these, or override them. Without a token, client
# certificates or --allow-unauthenticated, the server refuses these addresses.
ENV BRACKET_LISTEN=0.0.0.0:50051 BRACKET_HTTP=0.0.0.0:8080 BRACKET_MODELS=/models
# For the CLI, and so for the health check.
ENV BRACKET_SERVER=127.0.0.1:50051
USER 10001:10001
VOLUME /models
EXPOSE 50051 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["bracket", "health"]
ENTRYPOINT ["bracketd"]
