# One rerun on KubeRay, with GPU workers that scale from none. Replace the words in capitals, then:
#   kubectl create secret generic parsesweep --from-env-file=FILE   # AWS_*, MLFLOW_TRACKING_URI
#   kubectl create -f infra/deploy/rayjob.yaml
apiVersion: ray.io/v1
kind: RayJob
metadata:
  generateName: parsesweep-
spec:
  # This passes two shells. The quotes keep the variables from the submitter's, which lacks them.
  entrypoint: >-
    parsesweep run '$PARSESWEEP_STUDY' --out '$PARSESWEEP_OUT' --fresh --baseline '$PARSESWEEP_OUT'
    --set 'resources.gpus=$PARSESWEEP_GPUS' --set resources.pending=32
  runtimeEnvYAML: |
    env_vars:
      PARSESWEEP_STUDY: full
      PARSESWEEP_OUT: s3://BUCKET/weekly
      PARSESWEEP_GPUS: always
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
