apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: packfs-worker
  labels: &labels {app.kubernetes.io/name: packfs, app.kubernetes.io/component: worker}
spec:
  selector: {matchLabels: *labels}
  template:
    metadata: {labels: *labels}
    spec:
      containers:
        - name: packfs
          args: [worker, "pack://data"]
          ports: [{name: service, containerPort: 7400}]
