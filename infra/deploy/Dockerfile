# From the repository's root: docker build -f infra/deploy/Dockerfile -t parsesweep .
# On Linux the pinned torch brings its own CUDA libraries; a GPU node needs only driver 580 or later.
FROM python:3.11-slim

# KubeRay's health checks call wget. Ray's launcher copies files into the container with rsync,
# and the head reaches its workers with ssh.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends openssh-client rsync wget \
    && rm -rf /var/lib/apt/lists/*

COPY . /opt/parsesweep
RUN pip install --no-cache-dir --constraint /opt/parsesweep/constraints.txt '/opt/parsesweep[transformers]' \
    && useradd --create-home --uid 1000 parsesweep

# Ray and MLflow report to nobody. With this file in HOME, a head does not ask the cloud's
# metadata address who hosts it.
ENV RAY_USAGE_STATS_ENABLED=0 \
    RAY_USAGE_STATS_REPORT_URL="" \
    MLFLOW_DISABLE_TELEMETRY=true \
    DO_NOT_TRACK=true \
    MLFLOW_MODEL_CATALOG_URI=""
# Ray's launcher mounts its token below the image's HOME, and takes /root if there is none.
ENV HOME=/home/parsesweep
USER 1000
WORKDIR /home/parsesweep
RUN mkdir .ray && echo '{}' > ray_bootstrap_config.yaml
CMD ["parsesweep", "--help"]
