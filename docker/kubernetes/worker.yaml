apiVersion: apps/v1
kind: Deployment
metadata:
  name: phylocast-worker
spec:
  replicas: 2
  selector:
    matchLabels:
      app: phylocast-worker
  template:
    metadata:
      labels:
        app: phylocast-worker
    spec:
      containers:
        - name: phylocast
          image: phylocast
          args: [worker, --threads=4]
          resources:
            requests: {cpu: "4", memory: 16Gi}
            limits: {memory: 16Gi}
