# From the repository's root:
#   docker build -f docker/Dockerfile -t bracket .
#   docker run --rm -p 127.0.0.1:50051:50051 -v "$PWD/models:/models:ro" bracket

FROM debian:12-slim AS build
WORKDIR /src
COPY scripts/install scripts/packages.txt scripts/
RUN scripts/install
COPY . .
RUN cmake -B build -G Ninja -DBRACKET_TESTS=OFF \
    && ninja -C build -j "$(nproc)" bracketd \
    && strip build/bin/bracketd

FROM debian:12-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        libcpp-httplib0.11 libgrpc++1.51 libhwy1 libprotobuf32 libpugixml1v5 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 bracket \
    && install --directory --owner bracket /models
COPY --from=build /src/build/bin/bracketd /usr/local/bin/
USER 10001
EXPOSE 50051 8080
ENTRYPOINT ["bracketd"]
CMD ["--listen", "0.0.0.0:50051", "--http", "0.0.0.0:8080", "--models", "/models"]
