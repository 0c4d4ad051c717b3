# Two masters, a worker on each node and two gateways, for pack://data. See docs/install.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [master.yaml, worker.yaml, gateway.yaml]
images:
  - {name: packfs, newTag: 0.1.0}
configMapGenerator:
  - {name: packfs, files: [core-site.xml]}
patches:
  - {path: pod.yaml, target: {labelSelector: app.kubernetes.io/name=packfs, kind: Deployment|DaemonSet}}
