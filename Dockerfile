# The image for templates/chart:  docker build -t REGISTRY/gangline:0.1.0 .
FROM debian:12 AS build
COPY . /source
RUN /source/scripts/package

FROM debian:12-slim
RUN --mount=from=build,source=/source/build,target=/built \
    apt-get update \
 && apt-get install -y --no-install-recommends /built/gangline_*.deb \
 && rm -rf /var/lib/apt/lists/*
USER 65532:65532
ENTRYPOINT ["/usr/bin/gangline"]
