apiVersion: apps/v1
kind: Deployment
metadata:
  name: packfs-gateway
  labels: &labels {app.kubernetes.io/name: packfs, app.kubernetes.io/component: gateway}
spec:
  replicas: 2
  selector: {matchLabels: *labels}
  template:
    metadata: {labels: *labels}
    spec:
      containers:
        - name: packfs
          args:
            - gateway
            - -Dfs.pack.host=never
            # Hadoop expands these, so no list of processes shows the keys.
            - -Dfs.pack.gateway.access.key=${env.GATEWAY_ACCESS_KEY}
            - -Dfs.pack.gateway.secret.key=${env.GATEWAY_SECRET_KEY}
            - pack://data
          ports: [{name: service, containerPort: 9760}]
          env:
            - name: GATEWAY_ACCESS_KEY
              valueFrom: {secretKeyRef: {name: packfs-gateway, key: access-key}}
            - name: GATEWAY_SECRET_KEY
              valueFrom: {secretKeyRef: {name: packfs-gateway, key: secret-key}}
          lifecycle:
            # The service takes a moment to stop sending it new connections.
            preStop: {exec: {command: [sleep, "10"]}}
---
apiVersion: v1
kind: Service
metadata:
  name: packfs-gateway
spec:
  ports: [{port: 9760, targetPort: service}]
  selector: {app.kubernetes.io/name: packfs, app.kubernetes.io/component: gateway}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: packfs-gateway
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: packfs, app.kubernetes.io/component: gateway}
