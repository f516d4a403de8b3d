"""The deploy files against the schemas of the tools that read them."""

import importlib.resources
import json
import re
import subprocess
import sys
from unittest import mock

import jsonschema
import kubernetes_validate
import pytest
import yaml
from croniter import croniter

from tests.conftest import ROOT

DEPLOY = ROOT / "infra/deploy"
KUBERNETES = "1.33"


def documents(name):
    return list(yaml.safe_load_all((DEPLOY / name).read_text()))


def test_the_cluster_file_fits_rays_schema_and_has_private_spot_gpu_workers():
    schema = json.loads(
        (importlib.resources.files("ray") / "autoscaler/ray-schema.json").read_text()
    )
    (cluster,) = documents("ray-cluster.yaml")
    jsonschema.validate(cluster, schema)
    workers = cluster["available_node_types"]["spot_gpu"]
    assert workers["node_config"]["InstanceMarketOptions"] == {"MarketType": "spot"}
    assert workers["resources"]["GPU"] and cluster["provider"]["use_internal_ips"]


@pytest.mark.slow
def test_the_container_that_rays_launcher_starts_has_its_token_its_tools_and_the_gpu():
    """The launcher's own code builds the commands; a stand-in answers for the remote host."""
    from ray.autoscaler._private.auth_token import AUTH_TOKEN_REMOTE_PATH
    from ray.autoscaler._private.command_runner import DockerCommandRunner

    (cluster,), image = documents("ray-cluster.yaml"), (DEPLOY / "Dockerfile").read_text()
    answers = {
        ".Config.Env": json.dumps(re.findall(r"(?m)^ENV (\S+)", image)),
        ".Runtimes": "nvidia-container-runtime",
        "meminfo": "MemAvailable: 30000000 kB",
        "State.Running": "false",
    }
    commands = []

    def remote_host(command, **options):
        commands.append(command)
        return next((text for word, text in answers.items() if word in command), "ok").encode()

    ssh = mock.Mock(run=remote_host, cluster_name=cluster["cluster_name"])
    with mock.patch("ray.autoscaler._private.command_runner.SSHCommandRunner", return_value=ssh):
        launcher = DockerCommandRunner(cluster["docker"])
    mounts = dict.fromkeys([AUTH_TOKEN_REMOTE_PATH, "~/ray_bootstrap_config.yaml"], "local")
    launcher.run_init(as_head=False, file_mounts=mounts, sync_run_yet=True)

    (start,) = (command for command in commands if "docker run" in command)
    assert ":/home/parsesweep/.ray/auth_token " in start and "mkdir .ray" in image
    assert "--runtime=nvidia" in start and "NVIDIA_VISIBLE_DEVICES=all" in start
    assert any(command.startswith("rsync -e 'docker exec") for command in commands)
    assert {"rsync", "openssh-client"} <= set(re.search("apt-get install.*", image)[0].split())
    assert all(
        "ImageId" in kind["node_config"] for kind in cluster["available_node_types"].values()
    )


def test_the_slurm_file_is_valid_bash():
    subprocess.run(["bash", "-n", DEPLOY / "sweep.sbatch"], check=True)


def test_the_image_can_read_encoders_and_the_job_names_the_kuberay_that_it_needs():
    assert "/opt/parsesweep[transformers]" in (DEPLOY / "Dockerfile").read_text()
    assert "KubeRay 1.5.1" in (DEPLOY / "rayjob.yaml").read_text()


def test_the_schedule_and_the_jobs_pods_fit_the_kubernetes_schemas():
    (job,) = documents("rayjob.yaml")
    cluster = job["spec"]["rayClusterSpec"]
    pods = [
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "ray"}, **group["template"]}
        for group in (cluster["headGroupSpec"], *cluster["workerGroupSpecs"])
    ]
    for document in (*documents("weekly.yaml"), *pods):
        kubernetes_validate.validate(document, KUBERNETES, strict=True)
    assert cluster["headGroupSpec"]["serviceType"] == "ClusterIP"
    assert f"ray=={cluster['rayVersion']}" in (ROOT / "constraints.txt").read_text().split()


def test_the_mlflow_server_fits_the_compose_schema_and_is_published_on_loopback_only():
    check = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", "vendor.compose-spec"]
    subprocess.run([*check, DEPLOY / "mlflow-compose.yaml"], check=True)
    services = documents("mlflow-compose.yaml")[0]["services"].values()
    assert [port for service in services for port in service.get("ports", ())] == [
        "127.0.0.1:5000:5000"
    ]


def test_both_schedules_are_the_same_valid_cron_time():
    line = (DEPLOY / "weekly.crontab").read_text().splitlines()[-1]
    schedule = documents("weekly.yaml")[-1]["spec"]["schedule"]
    assert croniter.is_valid(schedule) and line.startswith(f"{schedule} ") and "%" not in line
