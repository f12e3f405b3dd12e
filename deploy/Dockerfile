# bioevents for the CPU, with the gene lexicon. From the repository's root:
#
#   docker build -f deploy/Dockerfile -t bioevents .
#
# The shipped model's weights are for non-commercial use only: see NOTICE.

FROM --platform=$BUILDPLATFORM golang:1.26.12-trixie AS build
WORKDIR /src
ARG HGNC_URL FAMPLEX_URL
COPY Makefile .
RUN make lexicon LEXICON=/out/share/bioevents/lexicon && mkdir /data
COPY . .
ARG TARGETARCH
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    export GOARCH=$TARGETARCH CGO_ENABLED=0 && make build && install -D bin/bioevents /out/bin/bioevents && \
    .ci/licences /out/share/doc/bioevents && chmod -R a+rX /out

FROM gcr.io/distroless/static-debian13:nonroot
LABEL org.opencontainers.image.title="bioevents" \
      org.opencontainers.image.licenses="Apache-2.0 AND CC-BY-NC-SA-3.0" \
      org.opencontainers.image.description="Biomedical events from PubMed. The model's weights are for non-commercial use only: see /usr/local/share/doc/bioevents/NOTICE."
COPY --from=build /out /usr/local
# A new volume takes its owner from the folder that it covers.
COPY --from=build --chown=65532:65532 /data /data
ENV BIOEVENTS_GENES=/usr/local/share/bioevents/lexicon/hgnc_complete_set.txt
USER 65532:65532
WORKDIR /data
ENTRYPOINT ["bioevents"]
