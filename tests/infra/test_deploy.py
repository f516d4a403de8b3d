"""The deploy files against the schemas of the tools that read them."""

import importlib.resources
import json
import subprocess
import sys

import jsonschema
import kubernetes_validate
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
