# An AWS cluster whose spot GPU workers scale from none. Replace the words in capitals, then:
#   ray up infra/deploy/ray-cluster.yaml
#   ray exec infra/deploy/ray-cluster.yaml 'parsesweep run full --address auto --out s3://BUCKET/full
#     --set resources.gpus=always --set resources.pending=32'
# The nodes have no public address: run this from inside the VPC, or over a VPN.
# The machine image needs NVIDIA's container toolkit too, as AWS's Deep Learning Base AMI has it;
# Ray's default image is too old for our torch.
cluster_name: parsesweep
max_workers: 8
idle_timeout_minutes: 5

provider:
  type: aws
  region: eu-central-1
  use_internal_ips: true
  cache_stopped_nodes: false
  # Without this, the launcher's own group would take SSH from anywhere.
  security_group:
    GroupName: parsesweep
    IpPermissions:
      - { FromPort: 22, ToPort: 22, IpProtocol: tcp, IpRanges: [{ CidrIp: 10.0.0.0/8 }] }

auth:
  ssh_user: ubuntu

docker:
  image: REGISTRY/parsesweep:TAG
  container_name: parsesweep
  # Without these, NVIDIA's runtime shows the container no GPU.
  worker_run_options: ["--env=NVIDIA_VISIBLE_DEVICES=all", "--env=NVIDIA_DRIVER_CAPABILITIES=compute,utility"]

head_node_type: head
available_node_types:
  head:
    resources: { CPU: 0 }  # the driver only
    node_config:
      InstanceType: m6i.xlarge
      ImageId: &image UBUNTU_AMI_WITH_DOCKER_AND_NVIDIA_DRIVER_580
      IamInstanceProfile: { Name: PROFILE_WITH_EC2_AND_BUCKET_ACCESS }
      BlockDeviceMappings: &disk
        - { DeviceName: /dev/sda1, Ebs: { VolumeSize: 150 } }
  spot_gpu:
    min_workers: 0
    max_workers: 8
    resources: { CPU: 8, GPU: 1 }
    node_config:
      InstanceType: g5.2xlarge
      ImageId: *image
      InstanceMarketOptions: { MarketType: spot }
      IamInstanceProfile: { Name: PROFILE_WITH_BUCKET_ACCESS }
      BlockDeviceMappings: *disk

setup_commands: []
head_setup_commands:
  - pip install --user boto3  # for the autoscaler
