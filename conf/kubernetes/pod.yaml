# What all pods share. The patch's target, and not this kind or name, says which.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: all
spec:
  # Lets a new daemon become a mirror before the next one stops.
  minReadySeconds: 15
  template:
    spec:
      # SIGTERM starts the drain. This leaves time to upload a full spool, and for fs.pack.timeout.
      terminationGracePeriodSeconds: 900
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: packfs
          image: packfs
          env:
            - {name: HADOOP_CONF_DIR, value: /etc/packfs}
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
          envFrom:
            - secretRef: {name: packfs-store, optional: true}
          resources:
            requests: {cpu: "1", memory: 3Gi}
            limits: {memory: 3Gi}
          # A restart mends nothing that /health reports, so the probes ask only for the port.
          startupProbe: {tcpSocket: {port: service}, periodSeconds: 2, failureThreshold: 180}
          readinessProbe: {tcpSocket: {port: service}, periodSeconds: 5}
          livenessProbe: {tcpSocket: {port: service}, periodSeconds: 10, failureThreshold: 6}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/packfs, readOnly: true}
            - {name: state, mountPath: /var/lib/packfs}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: settings, configMap: {name: packfs}}
        # It outlives a container. A pod that is lost is covered by its mirror.
        - {name: state, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
