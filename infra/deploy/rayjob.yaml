# One rerun on KubeRay, with GPU workers that scale from none. `authOptions` needs KubeRay 1.5.1 or
# later. Replace the words in capitals, then:
#   kubectl create secret generic parsesweep --from-env-file=FILE   # AWS_*, MLFLOW_TRACKING_URI
#   kubectl create -f infra/deploy/rayjob.yaml
apiVersion: ray.io/v1
kind: RayJob
metadata:
  generateName: parsesweep-
spec:
  # No variables here: KubeRay pastes this into the shell of a pod that has none of the job's.
  entrypoint: >-
    parsesweep run full --out "s3://BUCKET/weekly" --fresh --baseline "s3://BUCKET/weekly"
    --set resources.gpus=always --set resources.pending=32
  shutdownAfterJobFinishes: true
  activeDeadlineSeconds: 172800
  rayClusterSpec:
    rayVersion: "2.61.0"
    authOptions: { mode: token }
    enableInTreeAutoscaling: true
    headGroupSpec:
      serviceType: ClusterIP
      rayStartParams: { num-cpus: "0" }  # the driver only
      template:
        spec:
          containers:
            - name: head
              image: &image REGISTRY/parsesweep:TAG
              envFrom: &secrets
                - secretRef: { name: parsesweep }
              resources:
                requests: { cpu: "2", memory: 8Gi }
                limits: { cpu: "2", memory: 8Gi }
    workerGroupSpecs:
      - groupName: gpu
        replicas: 0
        minReplicas: 0
        maxReplicas: 8
        rayStartParams: {}
        template:
          spec:
            tolerations:
              - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
            containers:
              - name: worker
                image: *image
                envFrom: *secrets
                resources:
                  requests: { cpu: "7", memory: 24Gi, nvidia.com/gpu: "1" }
                  limits: { cpu: "7", memory: 24Gi, nvidia.com/gpu: "1" }
