# The image for templates/chart:  docker build -t REGISTRY/gangline:0.1.0 .
FROM debian:12 AS build
COPY . /source
RUN bash -c 'source /source/scripts/lib/common.sh && need_packages "${build_packages[@]}"' \
 && meson setup --prefix /usr --libdir lib --strip /build /source \
 && meson install -C /build --destdir /installed

FROM debian:12-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends libcurl4 libfmt9 libmimalloc2.0 libspdlog1.10 libssl3 libyaml-cpp0.7 \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /installed /
USER 65532:65532
ENTRYPOINT ["/usr/bin/gangline"]
