apiVersion: apps/v1
kind: Deployment
metadata:
  name: packfs-master
  labels: &labels {app.kubernetes.io/name: packfs, app.kubernetes.io/component: master}
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  selector: {matchLabels: *labels}
  template:
    metadata: {labels: *labels}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: *labels}}
      containers:
        - name: packfs
          args: [master, "pack://data"]
          ports: [{name: service, containerPort: 7400}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: packfs-master
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: packfs, app.kubernetes.io/component: master}
