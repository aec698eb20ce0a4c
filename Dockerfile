FROM python:3.11-slim-bookworm AS build
ENV PIP_NO_CACHE_DIR=1
WORKDIR /src
COPY scripts/install-torch.sh scripts/
RUN python -m venv /opt/firstlang && sh scripts/install-torch.sh /opt/firstlang/bin/python
COPY pyproject.toml README.md LICENSE ./
COPY app app
COPY compat compat
COPY firstlang firstlang
COPY models models
COPY training training
RUN /opt/firstlang/bin/pip install --quiet ".[audio,llm,neural]"

FROM python:3.11-slim-bookworm
RUN useradd --no-log-init --uid 10001 firstlang && install -d -o firstlang /cache
COPY --from=build /opt/firstlang /opt/firstlang
# /cache gets the encoder's download and the compiled loops; only it and /tmp are written to.
ENV PATH=/opt/firstlang/bin:$PATH \
    HOME=/cache \
    HF_HOME=/cache/huggingface \
    NUMBA_CACHE_DIR=/cache/numba \
    FIRSTLANG_HOST=0.0.0.0 \
    FIRSTLANG_PORT=8000
USER 10001
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=90s \
    CMD ["python", "-c", "import os, urllib.request as u; u.urlopen('http://127.0.0.1:' + os.environ['FIRSTLANG_PORT'] + '/health/ready')"]
CMD ["firstlang", "serve"]
