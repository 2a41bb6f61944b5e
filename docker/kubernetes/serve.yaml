apiVersion: apps/v1
kind: Deployment
metadata:
  name: phylocast-serve
spec:
  replicas: 2
  selector:
    matchLabels:
      app: phylocast-serve
  template:
    metadata:
      labels:
        app: phylocast-serve
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      containers:
        - name: phylocast
          image: phylocast
          args: [serve, --no-jobs]
          env:
            - name: PHYLOCAST_ADMIN_KEY
              valueFrom:
                secretKeyRef:
                  name: phylocast
                  key: admin-key
          ports:
            - name: http
              containerPort: 8080
          resources:
            requests: {cpu: "1", memory: 4Gi}
            limits: {memory: 12Gi}
          # A start waits for any migration.
          startupProbe:
            httpGet: {path: /health/live, port: http}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /health/live, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /health/ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            # Keeps accepting until the cluster has stopped sending requests here.
            preStop:
              sleep: {seconds: 5}
---
apiVersion: v1
kind: Service
metadata:
  name: phylocast
spec:
  selector:
    app: phylocast-serve
  ports:
    - name: http
      port: 80
      targetPort: http
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: phylocast-serve
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app: phylocast-serve
