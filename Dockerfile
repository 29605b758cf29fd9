FROM python:3.11-slim-bookworm

# PyTorch's build: cpu, or a CUDA version such as cu130.
ARG TORCH_BACKEND=cpu

WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY label_configs label_configs
COPY experiments experiments
COPY ls_partial_al ls_partial_al
RUN pip install --no-cache-dir "uv==0.13.15" \
    && uv pip install --system --no-cache --compile-bytecode \
    --torch-backend "$TORCH_BACKEND" --constraint constraints.txt . \
    && useradd --create-home --uid 1000 backend \
    && install -d -o backend -g backend /data

USER 1000
# Campaigns, and the encoders that they download.
VOLUME /data
WORKDIR /data
ENV HF_HOME=/data/.huggingface
EXPOSE 9090
# Not through http_proxy, which Docker passes into containers.
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import urllib.request as web; web.build_opener(web.ProxyHandler({})).open('http://127.0.0.1:9090/health', timeout=4)"]
ENTRYPOINT ["ls-partial-al"]
# On this address it refuses to start without BASIC_AUTH_USER and BASIC_AUTH_PASS.
CMD ["serve", "campaign", "--host", "0.0.0.0"]
