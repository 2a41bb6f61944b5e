# What the replicas and the workers share.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      # A service called phylocast would set variables that look like our settings.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: phylocast
          envFrom:
            - configMapRef:
                name: phylocast
          env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef:
                  name: phylocast
                  key: database-url
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
