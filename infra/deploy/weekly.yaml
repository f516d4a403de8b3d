# Creates the RayJob every Sunday. KUBECTL_IMAGE is any image with kubectl on its path.
#   kubectl create configmap parsesweep-job --from-file=infra/deploy/rayjob.yaml
#   kubectl apply -f infra/deploy/weekly.yaml
apiVersion: v1
kind: ServiceAccount
metadata: { name: parsesweep-schedule }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: parsesweep-schedule }
rules:
  - { apiGroups: [ray.io], resources: [rayjobs], verbs: [create] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: parsesweep-schedule }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: parsesweep-schedule }
subjects:
  - { kind: ServiceAccount, name: parsesweep-schedule }
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: parsesweep-weekly }
spec:
  schedule: "0 2 * * 0"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        spec:
          serviceAccountName: parsesweep-schedule
          restartPolicy: Never
          containers:
            - name: create
              image: KUBECTL_IMAGE
              command: [kubectl, create, --validate=false, -f, /job/rayjob.yaml]
              volumeMounts:
                - { name: job, mountPath: /job }
          volumes:
            - name: job
              configMap: { name: parsesweep-job }
